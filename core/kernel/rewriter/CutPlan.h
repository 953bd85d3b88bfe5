#pragma once

#include "core/kernel/rewriter/Costs.h"

namespace leash::rewriter {

/// How the work-items of a group come to stop.
enum class Teamwork {
    None,     // no barriers and no local memory: each stops when it runs dry
    InStep,   // long loops stand alone and pass a barrier in each iteration, so all run dry in the same place
    Meetings, // anything else: each barrier becomes a meeting at which the group learns whether somebody ran dry
};

/// A place that a work-item can leave and come back to: the head of a long loop or, with meetings, a barrier.
struct Stop {
    const Stmt* statement = nullptr;
    std::optional<unsigned> loop; // its number among the long loops
    std::vector<const VarDecl*> saved;
    std::vector<const VarDecl*> visible;
};

/// Where a kernel in normal form stops, and what has to be kept there.
class CutPlan {
public:
    /// Stops are numbered from 1 in the order of the text, so those within a statement are a run of numbers.
    struct StopRange {
        unsigned first = 0;
        unsigned last = 0;
    };

    CutPlan(const FunctionDecl* kernel, Costs& costs);

    Teamwork teamwork() const { return m_teamwork; }
    const std::vector<Stop>& stops() const { return m_stops; }
    const Stop& stop(unsigned number) const { return m_stops.at(number - 1); }
    std::optional<StopRange> stopsIn(const Stmt* statement) const;

    /// Every variable that some stop saves, in the order of declaration.
    const std::vector<const VarDecl*>& saved() const { return m_saved; }

    /// Whether a resuming work-item runs this declaration on its way, rather than jumping over it.
    bool isReplayed(const Stmt* statement) const;

    /// The variables that are declared where a statement that holds stops begins.
    const std::vector<const VarDecl*>& visibleAt(const Stmt* statement) const { return m_visible.at(statement); }

private:
    Teamwork chooseTeamwork() const;
    void findStops(const Stmt* statement, std::vector<const VarDecl*> visible);
    void findWhatIsKept();
    void addReplayed(const VarDecl* variable);

    const FunctionDecl* m_kernel;
    Costs& m_costs;
    const Variables& m_variables;
    Teamwork m_teamwork;
    std::vector<Stop> m_stops;
    unsigned m_loopCount = 0;
    std::map<const Stmt*, StopRange> m_ranges;
    std::map<const Stmt*, std::vector<const VarDecl*>> m_visible;
    std::vector<const VarDecl*> m_saved;
    std::set<const VarDecl*> m_replayed;
};

/// Whether a loop's body can be left other than through its end.
bool hasEarlyExit(const Loop& loop);

} // namespace leash::rewriter
