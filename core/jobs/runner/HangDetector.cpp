#include "core/jobs/runner/HangDetector.h"

#include "core/base/Process.h"

namespace leash {
namespace {

/// In page faults and hundredths of a second. A driver's own threads tick over even while it hangs.
constexpr std::uint64_t workWorthTheName = 30;

} // namespace

void HangDetector::look(Instant now, bool mayRest)
{
    const auto passed = now - std::exchange(m_looked, now);
    const auto status = ProcessStatus::of(m_pid);
    if (!status)
        return;
    const auto work = status->faults + status->ticks + status->childTicks;
    if (status->isStopped || passed > 1s) {
        m_timeStopped += passed;
    } else if (work >= m_work + workWorthTheName) {
        m_work = work;
        m_timeIdle = 0ns;
    } else if (!mayRest) {
        m_timeIdle += passed;
    }
}

} // namespace leash
