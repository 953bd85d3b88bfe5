#include "core/telemetry/CpuLoad.h"

#include "core/base/Text.h"

#include <algorithm>

namespace leash {

CpuLoad::CpuLoad(fs::path proc)
    : m_proc(std::move(proc))
    , m_last(ticks())
{
}

Reading CpuLoad::read()
{
    Reading reading;
    if (const auto now = ticks(); now.all > m_last.all) {
        reading.busyPercent = std::clamp(100 * (now.busy - m_last.busy) / (now.all - m_last.all), 0.0, 100.0);
        m_last = now;
    }
    const auto total = field("meminfo", "MemTotal:");
    const auto available = field("meminfo", "MemAvailable:");
    if (total && available) {
        reading.vramTotalBytes = static_cast<std::uint64_t>(*total) * 1024;
        reading.vramUsedBytes = static_cast<std::uint64_t>(*total - *available) * 1024;
    }
    return reading;
}

CpuLoad::Ticks CpuLoad::ticks() const
{
    // "cpu user nice system idle iowait irq softirq steal", and then guest times that those already include.
    const auto stat = tryReadFile(m_proc / "stat").value_or("");
    const auto words = splitWords(stat.substr(0, stat.find('\n')));
    Ticks sum;
    for (std::size_t column = 1; column < std::min<std::size_t>(words.size(), 9); ++column) {
        const auto count = parseNumber<double>(words[column]).value_or(0);
        sum.all += count;
        sum.busy += column == 4 || column == 5 ? 0 : count;
    }
    return sum;
}

std::optional<double> CpuLoad::field(const char* file, std::string_view key) const
{
    const auto words = splitWords(tryReadFile(m_proc / file).value_or(""));
    const auto found = std::ranges::find(words, key);
    return words.end() - found > 1 ? parseNumber<double>(found[1]) : std::nullopt;
}

} // namespace leash
