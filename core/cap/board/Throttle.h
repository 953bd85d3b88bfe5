#pragma once

#include "core/cap/board/Board.h"
#include "core/cap/board/JobNesting.h"
#include "core/cap/board/StopFilter.h"

#include <mutex>

namespace leash {

/// One job's way to one device: its own cap, those of the jobs that it runs inside, and its turns at the device's
/// ledger. Threads may share it.
class Throttle {
public:
    struct Ticket {
        Debt::Reservation ofDevice;
        std::vector<Debt::Reservation> ofJobs;
        Instant asked; // for the first time
        Instant issued;
    };

    struct Answer {
        std::optional<Ticket> ticket;
        Instant askAgain; // if there is no ticket
    };

    /// What a dispatch turned out to be.
    struct Bill {
        Usage usage;
        Duration presumed{}; // the part of that which was not measured, and may have been another job's
        LaunchPiece piece;
        Duration heldUp{};                  // how long it waited for the device once it was sent
        std::optional<Ledger::Delay> delay; // for `auto`
    };

    Throttle(Board& board, std::size_t seat, std::size_t writer, std::size_t device, Duration slice,
             const std::vector<OuterJob>& outerJobs = {});
    Throttle(const Throttle&) = delete;
    Throttle& operator=(const Throttle&) = delete;
    ~Throttle() { withdraw(); }

    Answer request(Instant now, Duration expected);

    /// Stopping a process stops its dispatch on a CPU device, and hides the end of one that the host times. If an hour
    /// of that were charged, every job would then wait for hours.
    Span lessTimeStopped(Span span, bool isTimedByHost);

    /// Pays for a dispatch and publishes its record, which it returns.
    DispatchRecord settle(Instant now, const Ticket& ticket, const Bill& bill);

    Ledger::Pace pace(Instant now) const { return m_ledger.load().paceFor(now, requestFor()); }

    /// Gives up the job's place in line.
    void withdraw();

    /// Of the job, or of one that it runs inside. A pause ends when nobody is left who could resume the job.
    bool isPaused() const;
    bool isCancelled() const;

    /// Whether nothing has been sent or has ended for a long while, and not because of the cap or a pause.
    bool isStalled(Instant now) const;

    Seat& seat() const { return m_board.seat(m_seatIndex); }

private:
    /// A job whose cap this one's dispatches count against.
    struct Payer {
        std::size_t index = 0;
        Seat& seat;
        Board::SharedAccount& account;
    };

    Ledger::Request requestFor(Duration expected = {}) const;

    template <class Change>
    void changeAccount(const Payer& payer, Instant now, Change change);

    const Board& m_board;
    std::size_t m_seatIndex;
    std::size_t m_writer;
    std::size_t m_device;
    std::vector<Board::SeatClaim> m_outerSeats;
    std::vector<Payer> m_payers;
    Board::SharedLedger& m_ledger;
    Duration m_slice;
    Instant m_arrived = Clock::now();
    bool m_isCpuDevice;
    StopFilter m_stopFilter;
    std::atomic<Instant> m_nextNewsDue;
    std::atomic<bool> m_hasHadTurn = false;
    std::optional<Instant> m_askingSince;
    Instant m_lastEnd;
    std::mutex m_mutex; // over the writer number and those two
};

} // namespace leash
