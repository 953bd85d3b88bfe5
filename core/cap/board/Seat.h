#pragma once

#include "core/base/Protection.h"
#include "core/cap/board/FixedText.h"
#include "core/cap/board/SharedValue.h"
#include "core/cap/board/WakeSignal.h"
#include "core/cap/ledger/Ledger.h"

#include <optional>

namespace leash {

constexpr std::size_t deviceCount = 16;

/// Whoever dispatches writes to the board under a number of their own. A job's worker has its seat's, and each of a
/// wrapped program's processes claims one of the rest for each device.
constexpr std::size_t writerCount = 3 * seatCount;

enum class JobId : std::uint64_t {};

constexpr std::uint64_t numberOf(JobId id)
{
    return static_cast<std::uint64_t>(id);
}

enum class Phase {
    Preparing, // reading files and looking for the device
    Building,
    Dispatching,
    Finishing, // checking and saving results
};

constexpr std::string_view nameOf(Phase phase)
{
    constexpr std::array names{"preparing", "building", "running", "finishing"};
    return names.at(static_cast<std::size_t>(phase));
}

/// What a running job says of itself.
struct JobStatus {
    Phase phase = Phase::Preparing;
    Instant phaseSince;
    std::optional<Instant> buildDeadline; // while the driver compiles, which includes a kernel's first dispatch
    std::optional<Instant> deadline;      // from --timeout
    int pid = 0;                          // of the process that has the driver
    std::optional<std::size_t> device;    // its place on the board
    FixedText<96> deviceName;
    FixedText<128> kernel;
    std::optional<Protection> protection;
    FixedText<320> reason; // why the protection is not the most that the kernel could need
    Duration slice{};
    double progress = 0; // from 0 to 1
    std::optional<Duration> timeLeft;
    bool isLeashed = false; // of a wrapped program: some launch of its has come through us
};

/// The part of a launch that a dispatch ran.
struct LaunchPiece {
    FixedText<44> kernel;       // of a batch, its first
    std::uint32_t launches = 1; // more for a batch of short ones

    // Work-groups, counted in the order in which they start. A resumed group is in several pieces.
    std::uint64_t firstGroup = 0;
    std::uint64_t groups = 0; // zero if it is not known
    std::uint64_t launchGroups = 0;

    bool operator==(const LaunchPiece&) const = default;
};

struct DispatchRecord {
    JobId job{};
    std::size_t device = 0; // its place on the board
    Span span;              // of a batch, as if its launches had come without gaps up to its end
    Duration charged{};     // to the device: less what overlapped other dispatches, and with the change of jobs
    Duration waited{};      // for the cap and the device, since the job's previous dispatch
    LaunchPiece piece;
    Duration gaps{};          // between the launches of a batch
    std::uint64_t payers = 0; // a bit for the job's seat, and for that of each job that it runs inside

    /// What the job's own cap is charged: the span, and what the device spent on changing over to the job.
    Usage paid() const
    {
        const auto busy = std::max(span.length(), charged);
        return {{span.end - busy - gaps, span.end}, busy};
    }
};

static_assert(seatCount <= 64, "each has a bit in DispatchRecord::payers");

/// Who holds a writer's number.
struct Owner {
    std::atomic<int> pid;
    std::atomic<JobId> job; // zero until it has a Throttle
};

/// What a job owes against its own cap, on one device.
struct JobAccount {
    JobId job{}; // any other is left from the seat's last job
    Debt debt;
    BusyTime busy;
};

/// A running job's place on the board: what others ask of it, and what it tells them.
struct Seat {
    std::atomic<JobId> job;
    std::atomic<Cap> cap;
    std::atomic<bool> paused;
    std::atomic<bool> cancelled;
    WakeSignal wakeSignal; // notified after any of the above, or a device's cap or limits, has changed

    SharedValue<JobStatus> status;
};

} // namespace leash
