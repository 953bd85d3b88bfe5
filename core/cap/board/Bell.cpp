#include "core/cap/board/Bell.h"

#include <climits>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace leash {

void Bell::ring()
{
    ++m_rings;
    syscall(SYS_futex, &m_rings, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
}

void Bell::sleep(std::uint32_t rings, Instant deadline) const
{
    const auto sinceBoot = deadline.time_since_epoch();
    const timespec when{.tv_sec = sinceBoot / 1s, .tv_nsec = (sinceBoot % 1s).count()};
    syscall(SYS_futex, &m_rings, FUTEX_WAIT_BITSET, rings, &when, nullptr, FUTEX_BITSET_MATCH_ANY);
}

} // namespace leash
