#pragma once

#include "core/monitor/timeline/Measures.h"
#include "core/monitor/timeline/Series.h"

namespace leash {

/// The last hour of every sensor that a card has, and of every process that uses it. Add readings oldest first.
class CardHistory {
public:
    static constexpr Duration reach = 1h;

    struct Track {
        Measure latest;
        Series values;
        Series limits;
        Instant seen;
    };

    struct Process {
        Series load;
        Series memory;
        Instant seen;
    };

    void add(Instant time, const Reading& reading, bool isCpu);

    /// Of the card's time, in percent.
    void addOurShare(Instant time, double percent);

    /// In the order in which they first had a value. A sensor that falls silent stays.
    const std::vector<Track>& tracks() const { return m_tracks; }
    const Series& ourShare() const { return m_ourShare; }
    const std::deque<Span>& throttled() const { return m_throttled; }

    /// Null if it has not used the card lately.
    const Process* process(int pid) const;

private:
    void addProcesses(Instant time, const Reading& reading);
    void forgetBefore(Instant horizon);

    std::vector<Track> m_tracks;
    Series m_ourShare;
    std::deque<Span> m_throttled;
    std::map<int, Process> m_processes;
    Instant m_latest;
};

} // namespace leash
