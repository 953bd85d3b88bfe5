#pragma once

#include "core/board/Board.h"
#include "core/board/StopFilter.h"

#include <mutex>

namespace leash {

/// One job's way to one device: its own cap, and its turns at the device's ledger. Threads may share it.
class Throttle {
public:
    struct Ticket {
        Debt::Reservation ofDevice;
        Debt::Reservation ofJob;
        Instant asked; // for the first time
        Instant issued;
    };

    struct Answer {
        std::optional<Ticket> ticket;
        Instant askAgain; // if there is no ticket
    };

    Throttle(const Board& board, std::size_t seat, std::size_t writer, std::size_t device, Duration slice);
    Throttle(const Throttle&) = delete;
    Throttle& operator=(const Throttle&) = delete;
    ~Throttle() { withdraw(); }

    Answer request(Instant now, Duration expected);

    /// Stopping a process stops its dispatch on a CPU device, and hides the end of one that the host times. If an hour
    /// of that were charged, every job would then wait for hours.
    Span lessTimeStopped(Span span, bool isTimedByHost);

    /// Pays for a dispatch and publishes its record. `heldUp` is how long it waited for the device once it was sent.
    void settle(Instant now, const Ticket& ticket, Span span, const Piece& piece = {}, Duration heldUp = {});

    /// Tells `auto` what held up a dispatch that has just been settled.
    void noteDelay(Instant now, Ledger::Delay delay);

    Ledger::Pace pace() const;

    /// The slice in force, which `auto` shortens while it yields.
    Duration slice() const { return pace().slice; }

    /// Gives up the job's place in line.
    void withdraw();

    Seat& seat() const { return m_seat; }

private:
    Ledger::Request requestFor(Duration expected = {}) const;

    template <class Change>
    void changeOwnDebt(Instant now, Change change);

    Seat& m_seat;
    std::size_t m_seatIndex;
    std::size_t m_writer;
    std::size_t m_device;
    Board::SharedLedger& m_ledger;
    Board::Dispatches& m_dispatches;
    Duration m_slice;
    const std::atomic<Instant>& m_lastArrival;
    Instant m_arrived = Clock::now();
    bool m_isCpuDevice;
    StopFilter m_stopFilter;
    std::optional<Instant> m_askingSince;
    Instant m_lastEnd;
    std::mutex m_mutex; // over the writer number and those two
};

} // namespace leash
