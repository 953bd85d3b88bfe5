#include "core/jobs/queue/Idleness.h"

#include "core/base/Process.h"
#include "core/base/Text.h"

#include <fmt/format.h>

#include <unistd.h>

namespace leash {
namespace {

constexpr Duration idleAfter = 3s;

/// A framework can take this long to load. Were that idleness, a queue of them would all start at once.
constexpr Duration longestLoading = 1min;
constexpr double loadingCpuShare = 0.1;

Duration cpuTimeOfFamily(pid_t pid)
{
    const auto status = ProcessStatus::of(pid).value_or(ProcessStatus{});
    auto time = fromSeconds(static_cast<double>(status.ticks + status.childTicks) / sysconf(_SC_CLK_TCK));
    for (const auto& word : splitWords(tryReadFile(fmt::format("/proc/{0}/task/{0}/children", pid)).value_or("")))
        time += cpuTimeOfFamily(parseNumber<pid_t>(word).value_or(0));
    return time;
}

bool wantsDevice(const Board& board, std::size_t seat, std::size_t device, Instant now)
{
    auto account = board.account(seat, device).load();
    if (account.job != board.seat(seat).job)
        return false;
    auto ledger = board.ledger(device).load();
    const auto lastTurn = ledger.lastTurnOf(seat);
    if (now - lastTurn < idleAfter || account.busy.uncovered({now - idleAfter, now}) < idleAfter)
        return true;

    // Under a low cap, the pause that pays for one long launch can last minutes.
    const auto cap = Cap::nearest(board.seat(seat).cap.load().percent());
    account.debt.advance(now, cap);
    if (!cap.isOff() && account.debt.timeUntil(0ns) > 0ns)
        return true;
    for (std::size_t other = 0; other < seatCount; ++other) {
        if (ledger.lastTurnOf(other) > lastTurn)
            return false;
    }
    return !ledger.reserve(now, {.seat = seat}).reservation;
}

} // namespace

bool isProgramIdle(const Board& board, const Seat& seat, Instant now)
{
    const auto status = seat.status.load();
    const auto age = now - status.phaseSince;
    if (status.phase != Phase::Dispatching || age < idleAfter)
        return false;
    if (!status.device)
        return age > longestLoading || cpuTimeOfFamily(status.pid) < scaled(age, loadingCpuShare);

    std::size_t index = 0;
    while (&board.seat(index) != &seat)
        ++index;
    for (std::size_t device = 0; device < board.devicesInUse(); ++device) {
        const bool hasUsed = device == status.device || board.ledger(device).load().lastTurnOf(index) > Instant{};
        if (hasUsed && wantsDevice(board, index, device, now))
            return false;
    }
    return true;
}

} // namespace leash
