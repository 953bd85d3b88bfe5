#include "core/run/Vigil.h"

#include "core/base/Files.h"
#include "core/base/Text.h"

#include <fmt/format.h>

namespace leash {
namespace {

/// In page faults and hundredths of a second. A driver's own threads tick over even while it hangs.
constexpr std::uint64_t workWorthTheName = 30;

} // namespace

void Vigil::look(Instant now, bool mayRest)
{
    const auto passed = now - std::exchange(m_looked, now);
    // "pid (name) state …", with the faults and times of the process and its children in fields 10 to 17.
    const auto status = tryReadFile(fmt::format("/proc/{}/stat", m_pid)).value_or("");
    const auto fields = split(std::string_view(status).substr(status.rfind(')') + 1), ' ');
    if (fields.size() < 16)
        return;
    std::uint64_t work = 0;
    for (std::size_t field = 8; field < 16; ++field)
        work += parseNumber<std::uint64_t>(fields[field]).value_or(0);

    if (lowercase(fields[1]) == "t" || passed > 1s) {
        m_timeStopped += passed;
    } else if (work >= m_work + workWorthTheName) {
        m_work = work;
        m_timeIdle = 0ns;
    } else if (!mayRest) {
        m_timeIdle += passed;
    }
}

} // namespace leash
