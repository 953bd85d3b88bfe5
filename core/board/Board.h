#pragma once

#include "core/base/Files.h"
#include "core/board/CapSettings.h"
#include "core/board/Seat.h"
#include "core/board/SharedRing.h"

namespace leash {

/// The shared memory through which all of one user's jobs, windows and commands meet.
class Board {
public:
    /// Holding the lock is what being alive means: it goes with the last process that has the descriptor.
    struct SeatClaim {
        std::size_t seat = 0;
        FileDescriptor lock;
    };

    struct WriterClaim {
        std::size_t writer = 0;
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

    /// For a process of a wrapped program, which keeps the seat taken even if it outlives the rest of the job.
    std::optional<SeatClaim> shareSeat(JobId job, Cap cap);
    std::optional<WriterClaim> claimWriter();

    /// A writer's records, which run on from job to job.
    using Dispatches = SharedRing<DispatchRecord, 8192>;
    Dispatches& dispatches(std::size_t writer) const;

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

    /// The last writer number is for whoever holds the board's lock.
    using SharedLedger = SharedValue<Ledger, writerCount + 1>;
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
