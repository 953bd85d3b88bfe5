#pragma once

#include "core/base/Error.h"
#include "core/base/Json.h"
#include "core/cap/board/Board.h"
#include "core/cap/board/JobNesting.h"
#include "core/cap/ledger/Cap.h"
#include "core/cap/ledger/DispatchStatistics.h"
#include "core/cutting/dispatch/KernelReport.h"
#include "core/cutting/sizing/CutOptions.h"
#include "core/kernel/model/BuildRetries.h"

#include <set>

namespace leash {

void to_json(Json& json, const KernelReport& kernel);
void from_json(const Json& json, KernelReport& kernel);

struct BuildReport {
    std::string options;
    BuildOutcome outcome = BuildOutcome::Crash; // what it was if the worker never said otherwise
    Duration took{};
    std::string step = "as written"; // or how the source or the options were changed for the compiler's sake
};

/// How a job went. docs/jobs.md describes its JSON.
struct Report {
    ExitStatus exitStatus = ExitStatus::RunFailed;
    std::optional<std::string> message; // why it is not done
    std::string device;
    Duration wall{};
    Duration elapsed{}; // from the first dispatch to the last
    double share = 0;
    Cap deviceCap;
    Cap jobCap;
    Cap outerCap;                   // the lowest of the jobs that it ran inside
    bool wasTooShortForCap = false; // its share is over the cap by no more than any job may run ahead
    std::uint64_t dispatches = 0;
    Duration median{};
    Duration p99{};
    Duration longest{};
    bool usedHostClock = false;
    std::vector<KernelReport> kernels;
    std::vector<BuildReport> builds;
    std::vector<Finding> findings;
    std::vector<std::string> checked; // the buffers that met their `expect`
    std::vector<std::string> saved;
    std::optional<Duration> predicted; // for all of its dispatching, from the first second of that

    /// A digest of each buffer that its kernels can write, or nothing for one that was too large. Absent unless a job
    /// file ran to its end.
    std::optional<std::map<std::string, std::optional<std::string>>> outputs;

    // Of a wrapped program.
    std::optional<bool> attached;      // whether the layer was loaded
    std::optional<int> programStatus;  // as a shell gives it
    std::vector<std::string> notes;    // what went past the leash, and why
    std::set<std::uint64_t> innerJobs; // that ran inside it, and count towards its share

    static Report ofFailure(ExitStatus status, std::string why) { return {status, std::move(why)}; }

    void setDispatches(const DispatchStatistics& statistics);

    /// As they are at the job's end, after its dispatches have been set.
    void setCaps(const Board& board, const Seat& seat, const std::vector<OuterJob>& outerJobs);
    Cap lowestCap() const { return std::min({deviceCap, jobCap, outerCap}); }

    /// A kernel is reported once, with all of its launches, at the least protection that it had.
    KernelReport& add(const KernelReport& kernel);

    /// Whether a job file ran several kernels, whose times are then told apart.
    bool isPipeline() const { return !attached && kernels.size() > 1; }

    /// "done", "failed", "cancelled" or "timed-out".
    std::string_view status() const;
};

void to_json(Json& json, const Report& report);
void from_json(const Json& json, Report& report);

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BuildReport, options, outcome, took, step)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CutOptions, slice, finest, exact, force, mostProtection, strict)

/// A few lines for people: share, dispatch times, protection, what was checked and saved, and the findings that
/// the message does not give.
std::vector<std::string> summaryOf(const Report& report);

} // namespace leash
