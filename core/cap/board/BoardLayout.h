#pragma once

#include "core/base/Error.h"
#include "core/cap/board/Board.h"

#include <fcntl.h>

/// The board's file: what is in it, and the locks on it. For Board's own sources only.
namespace leash {

/// A file of zeroes is an empty board. Nothing in it has a lock, since any process can be stopped at any instant.
struct Board::Layout {
    /// In the file's name, so that programs of different versions never read each other's bytes.
    static constexpr int version = 10;

    struct Keys {
        std::size_t count = 0;
        std::array<FixedText<160>, deviceCount> keys;

        std::optional<std::size_t> find(const std::string& key) const
        {
            FixedText<160> stored;
            stored = key;
            for (std::size_t device = 0; device < count; ++device) {
                if (keys.at(device).str() == stored.str())
                    return device;
            }
            return std::nullopt;
        }
    };

    struct Device {
        std::atomic<std::uint64_t> keeping; // milliseconds of its last renewal × seatCount + its seat
        SharedLedger ledger;
    };

    std::array<std::uint64_t, 8> unwritten; // so anything but zeroes here is damage
    std::atomic<std::size_t> devicesInUse;  // those of `keys` whose ledgers have been opened
    std::atomic<Instant> lastArrival;
    std::array<std::atomic<int>, seatCount> supervisors;
    std::array<Owner, writerCount> owners;
    SharedValue<Keys, lentCount> keys;
    std::array<Device, deviceCount> devices;
    std::array<Seat, seatCount> seats;
    std::array<std::array<SharedAccount, deviceCount>, seatCount> accounts;
    std::array<KernelCounts, seatCount> counts;
    std::array<Dispatches, writerCount> dispatches;
};

/// Seats and writers are held by locking the byte of their number.
inline struct flock byteLock(std::size_t number, short type)
{
    return {.l_type = type, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(number), .l_len = 1};
}

inline bool tryLock(const FileDescriptor& file, std::size_t number, short type)
{
    auto range = byteLock(number, type);
    const bool isTaken = fcntl(file.number(), F_OFD_SETLK, &range) == 0;
    if (!isTaken && errno != EAGAIN && errno != EACCES)
        throw systemError("cannot lock the board");
    return isTaken;
}

inline bool isHeldByOthers(const FileDescriptor& file, std::size_t number)
{
    auto range = byteLock(number, F_WRLCK);
    return fcntl(file.number(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

/// Of the file that is mapped, even if its name has gone. Locks belong to an opening, so each claim needs its own.
inline FileDescriptor reopened(const FileDescriptor& file)
{
    return FileDescriptor::open(fmt::format("/proc/thread-self/fd/{}", file.number()), O_RDWR);
}

} // namespace leash
