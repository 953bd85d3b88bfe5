#pragma once

#include "core/monitor/timeline/Measures.h"
#include "core/monitor/timeline/Trend.h"

namespace leash {

/// The last hour of every sensor that a card has, and of every process that uses it. Add readings oldest first.
class CardHistory {
public:
    struct Track {
        Measure latest;
        Trend values;
        Trend limits;
        Instant seen;
    };

    struct Process {
        Trend load;
        Trend memory;
        Instant seen;
    };

    void add(Instant time, const Reading& reading, bool isCpu);

    /// Our jobs' share of the card, and the cap in force.
    void addLeash(Instant time, double sharePercent, Cap cap);

    /// In the order in which they first had a value. A sensor that falls silent stays.
    const std::vector<Track>& tracks() const { return m_tracks; }
    const Trend& ourShare() const { return m_ourShare; }
    const Trend& cap() const { return m_cap; }
    const std::deque<Span>& throttled() const { return m_throttled; }

    /// Null if it has not used the card lately.
    const Process* process(int pid) const;

private:
    void addProcesses(Instant time, const Reading& reading);

    std::vector<Track> m_tracks;
    Trend m_ourShare;
    Trend m_cap;
    std::deque<Span> m_throttled;
    std::map<int, Process> m_processes;
    Instant m_latest;
};

} // namespace leash
