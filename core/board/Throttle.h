#pragma once

#include "core/board/Board.h"

namespace leash {

/// One job's way to one device: its own cap, and its turns at the device's ledger.
class Throttle {
public:
    struct Ticket {
        Debt::Reservation ofDevice;
        Debt::Reservation ofJob;
        Instant issued;
    };

    struct Answer {
        std::optional<Ticket> ticket;
        Instant askAgain; // if there is no ticket
    };

    Throttle(const Board& board, std::size_t seat, std::size_t device, Duration slice);
    Throttle(const Throttle&) = delete;
    Throttle& operator=(const Throttle&) = delete;
    ~Throttle() { withdraw(); }

    Answer request(Instant now, Duration expected);

    /// Pays for a dispatch and publishes its record.
    void settle(Instant now, const Ticket& ticket, Span span);

    /// Gives up the job's place in line.
    void withdraw();

    Seat& seat() const { return m_seat; }

private:
    Seat& m_seat;
    std::size_t m_seatIndex;
    std::size_t m_device;
    Board::SharedLedger& m_ledger;
    Duration m_slice;
    Debt m_ownDebt;
};

} // namespace leash
