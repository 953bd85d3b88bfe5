#include "core/cap/board/WakeSignal.h"

#include <climits>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace leash {

void WakeSignal::notify()
{
    ++m_notifications;
    syscall(SYS_futex, &m_notifications, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
}

void WakeSignal::sleep(std::uint32_t notifications, Instant deadline) const
{
    const auto sinceBoot = deadline.time_since_epoch();
    const timespec when{.tv_sec = sinceBoot / 1s, .tv_nsec = (sinceBoot % 1s).count()};
    syscall(SYS_futex, &m_notifications, FUTEX_WAIT_BITSET, notifications, &when, nullptr, FUTEX_BITSET_MATCH_ANY);
}

} // namespace leash
