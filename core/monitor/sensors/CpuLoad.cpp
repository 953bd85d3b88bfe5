#include "core/monitor/sensors/CpuLoad.h"

#include "core/base/Process.h"

#include <algorithm>
#include <cmath>

namespace leash {
namespace {

/// The kernel samples who runs, so a difference of two counts is mostly noise until there are about this many.
constexpr double ticksToTrust = 60;

double numberIn(std::string_view word)
{
    return parseNumber<double>(word).value_or(0);
}

} // namespace

CpuLoad::CpuLoad(fs::path proc, std::function<std::vector<int>()> ourPids)
    : m_proc(std::move(proc))
    , m_ourPids(std::move(ourPids))
{
}

Reading CpuLoad::read(Instant /*now*/)
{
    Reading reading;
    const auto memory = textOf(m_proc / "meminfo").value_or("");
    const auto bytesOf = [&](std::string_view key) {
        return static_cast<std::uint64_t>(1024 * numberIn(split(fieldOf(memory, key).value_or(""), ' ').front()));
    };
    if (const auto total = bytesOf("MemTotal:"); total > 0) {
        reading.vramTotalBytes = total;
        reading.vramUsedBytes = total - bytesOf("MemAvailable:");
    }

    const auto now = ticks();
    const auto before = std::exchange(m_last, now);
    if (!before || now.all <= before->all)
        return reading;
    const double elapsed = now.all - before->all;
    double others = 100 * (now.busy - before->busy) / elapsed;
    reading.busyPercent = std::clamp(others, 0.0, 100.0);
    bool areAllKnown = std::ranges::all_of(before->ours, [&](const auto& was) { return now.ours.contains(was.first); });
    for (const auto& [pid, used] : now.ours) {
        auto& process = reading.processes.emplace_back(ProcessUse{.pid = pid});
        if (const auto was = before->ours.find(pid); was != before->ours.end()) {
            others -= 100 * (used - was->second) / elapsed;
            process.busyPercent = std::clamp(100 * (used - was->second) / elapsed, 0.0, 100.0);
        } else {
            areAllKnown = false;
        }
    }
    if (areAllKnown) {
        m_others = std::lerp(m_others, others, std::min(elapsed / ticksToTrust, 1.0));
        reading.othersPercent = std::clamp(m_others, 0.0, 100.0);
    }
    return reading;
}

CpuLoad::Ticks CpuLoad::ticks() const
{
    // "cpu user nice system idle iowait irq softirq steal", and then guest times that those already include.
    const auto stat = textOf(m_proc / "stat").value_or("");
    const auto words = splitWords(stat.substr(0, stat.find('\n')));
    Ticks sum;
    for (std::size_t column = 1; column < std::min<std::size_t>(words.size(), 9); ++column) {
        sum.all += numberIn(words[column]);
        sum.busy += column == 4 || column == 5 ? 0 : numberIn(words[column]);
    }
    for (const int pid : m_ourPids()) {
        if (const auto status = ProcessStatus::of(pid, m_proc))
            sum.ours[pid] = static_cast<double>(status->ticks);
    }
    return sum;
}

} // namespace leash
