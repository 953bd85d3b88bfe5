#pragma once

#include "core/cap/board/Board.h"
#include "core/monitor/sensors/Card.h"
#include "core/monitor/sensors/DrmClients.h"
#include "core/monitor/sensors/Kfd.h"
#include "core/monitor/sensors/SleepPolicy.h"
#include "core/monitor/sensors/Udev.h"

namespace leash {

struct CardSample {
    CardInfo card;
    Instant time;
    Reading reading;
};

/// Watches this machine's graphics cards, and then its CPU: their sensors, who uses them, and their resets.
class Telemetry {
public:
    explicit Telemetry(const Board& board, Roots roots = {});
    Telemetry(const Telemetry&) = delete;
    Telemetry& operator=(const Telemetry&) = delete;

    std::vector<CardInfo> cards() const;

    /// Of every card, or of those with these keys. Loads are differences, so the first sample has few of them.
    std::vector<CardSample> sample(Instant now, const std::optional<std::set<std::string>>& only = std::nullopt);

    /// For a reader who acts on what other processes do, and would rather pay more than hear of it a second late.
    void hurry();

private:
    struct Watch {
        Card card;
        std::optional<Kfd> kfd;
        SleepPolicy sleepPolicy;
        bool wasBusy = false;
        CardState state = CardState::Awake;
        std::map<JobId, Instant> jobsSeen;
        std::optional<Instant> lastReset;
    };

    void watch(Card card);
    void findNewCards(Instant now);
    std::vector<int> ourPids() const;
    std::map<std::string, std::vector<ProcessUse>> readClients(Instant now);

    /// Whether any job is dispatching on the card.
    bool noteJobs(Instant now, Watch& watch) const;
    static Reading read(Instant now, Watch& watch, bool isInUse);
    void describeProcesses(Instant now, Reading& reading);
    static void describeReset(Instant now, Watch& watch, Reading& reading);

    const Board& m_board;
    Roots m_roots;
    std::vector<Watch> m_watches;
    DrmClients m_clients;
    std::optional<ResetEvents> m_resetEvents;
    std::map<int, std::pair<JobId, Instant>> m_ours; // and when each was last seen
    std::map<int, std::string> m_names;              // of processes
    Instant m_namesDue;
    std::optional<Instant> m_searched;
};

} // namespace leash
