#pragma once

#include "core/base/Files.h"
#include "core/cap/board/CapSettings.h"
#include "core/cap/board/KernelCounts.h"
#include "core/cap/board/Seat.h"
#include "core/cap/board/SharedRing.h"

#include <map>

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

    /// Whether the one who claimed the seat still has it, and not only those who share it.
    bool isSupervised(std::size_t seat) const;

    /// For a process of a wrapped program, which keeps the seat taken even if it outlives the rest of the job. These
    /// throw if there is no room.
    SeatClaim shareSeat(JobId job, Cap cap);
    WriterClaim claimWriter();

    using SharedAccount = SharedValue<JobAccount, writerCount>;
    SharedAccount& account(std::size_t seat, std::size_t device) const;
    KernelCounts& counts(std::size_t seat) const;

    Owner& owner(std::size_t writer) const;

    /// When a seat or a writer was last claimed: a process of ours is then about to set itself up on some device.
    const std::atomic<Instant>& lastArrival() const;

    /// The living processes that dispatch, and the job of each.
    std::map<int, JobId> processes() const;

    /// A writer's records, which run on from job to job.
    using Dispatches = SharedRing<DispatchRecord, 8192>;
    Dispatches& dispatches(std::size_t writer) const;

    /// The seat of a job that is still alive.
    Seat* seatOf(JobId job) const;

    /// The place of the device with this key, which is added, under its stored cap, if it is new.
    std::size_t addDevice(const std::string& key);
    std::optional<std::size_t> findDevice(const std::string& key) const;
    std::size_t devicesInUse() const;
    std::string keyOf(std::size_t device) const;

    /// The device's ledger as it is, or as it would begin.
    Ledger ledgerOf(const std::string& deviceKey) const;

    /// As the user set it.
    Cap cap(const std::string& deviceKey) const { return ledgerOf(deviceKey).cap(); }
    Cap cap(std::size_t device) const { return ledger(device).load().cap(); }

    /// Sets the cap of one device, or of all, for the jobs that run now and later until the board is gone.
    void applyCap(const std::optional<std::string>& deviceKey, Cap cap);

    /// As applyCap, and stores it for good.
    void setCap(const std::optional<std::string>& deviceKey, Cap cap);

    /// Changes the floor and the ceilings of one device, or of all, at once and for good.
    void changeLimits(const std::optional<std::string>& deviceKey, const CapSettings::LimitsChange& change);

    /// Whether the job in this seat needs somebody to read the device's sensors for it.
    bool needsKeeper(std::size_t seat, std::size_t device) const;
    bool needsKeeper(std::size_t seat) const;

    /// Whether this seat's keeper is the one who does that. Its turn lapses unless it keeps asking.
    bool takeKeeping(std::size_t seat, std::size_t device) const;

    /// The numbers after the writers' are lent for a moment to those who have none.
    static constexpr std::size_t lentCount = 32;
    using SharedLedger = SharedValue<Ledger, writerCount + lentCount>;
    SharedLedger& ledger(std::size_t device) const;
    void changeLedger(std::size_t device, const std::function<void(Ledger&)>& change) const;

    /// Wakes every job, to look at what has changed.
    void ringAll() const;

    /// What to pass to kill() to reach the supervisor of the job in this seat; zero until that is known.
    std::atomic<int>& supervisorOf(const Seat& seat) const;

private:
    struct Layout;

    /// False if the file is damaged.
    bool map();
    bool isSound() const;
    void reserve(const void* part, std::size_t bytes) const;
    void openLedgers();

    fs::path m_path;
    CapSettings m_settings;
    FileDescriptor m_file;
    Layout* m_layout = nullptr;
};

} // namespace leash
