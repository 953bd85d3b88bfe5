#pragma once

#include "core/base/Files.h"
#include "core/board/CapSettings.h"
#include "core/board/Seat.h"
#include "core/throttle/Ledger.h"

namespace leash {

/// The shared memory through which all of one user's jobs, windows and commands meet.
class Board {
public:
    static constexpr std::size_t deviceCount = 16;

    /// Holding the lock is what being alive means: it goes with the last process that has the descriptor.
    struct SeatClaim {
        std::size_t seat = 0;
        FileDescriptor lock;
    };

    /// The user's board.
    Board();
    Board(const fs::path& folder, CapSettings settings);
    Board(const Board&) = delete;
    Board& operator=(const Board&) = delete;
    ~Board();

    std::optional<SeatClaim> claimSeat(JobId job, Cap cap);
    Seat& seat(std::size_t index) const;
    bool isTaken(std::size_t seat) const;

    /// The seat of a job that is still alive.
    Seat* seatOf(JobId job) const;

    /// The place of the device with this key, which is added, under its stored cap, if it is new.
    std::size_t addDevice(const std::string& key);
    std::optional<std::size_t> findDevice(const std::string& key) const;

    Cap cap(const std::string& deviceKey) const;
    Cap cap(std::size_t device) const { return ledger(device).load().cap(); }

    /// Sets the cap of one device, or of all, for the jobs that run now and later until the board is gone.
    void applyCap(const std::optional<std::string>& deviceKey, Cap cap);

    /// As applyCap, and stores it for good.
    void setCap(const std::optional<std::string>& deviceKey, Cap cap);

    /// Each seat writes under its own number; the last is for whoever holds the board's lock.
    using SharedLedger = SharedValue<Ledger, seatCount + 1>;
    SharedLedger& ledger(std::size_t device) const;

private:
    struct Layout;

    FileDescriptor lock() const;
    void changeCap(std::size_t device, Cap cap);

    fs::path m_path;
    CapSettings m_settings;
    FileDescriptor m_file;
    Layout* m_layout = nullptr;
};

} // namespace leash
