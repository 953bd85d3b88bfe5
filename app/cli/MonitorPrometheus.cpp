#include "app/cli/MonitorFormats.h"
#include "app/cli/Terminal.h"

namespace leash::cli {
namespace {

/// JSON's escapes are those of Prometheus, once there is no control character but the newline.
std::string labelOf(std::string_view name, std::string_view value)
{
    auto text = printable(value);
    std::ranges::replace(text, '\t', ' ');
    return fmt::format("{}={}", name, dump(text));
}

/// All the lines of a metric have to stand together, under one heading.
class Exposition {
public:
    void setCard(const CardInfo& card)
    {
        m_labels = fmt::format("{},{},{}", labelOf("name", card.name), labelOf("driver", card.driver),
                               labelOf("pci", card.pci.value_or("")));
    }

    void add(std::string_view name, std::string_view help, std::optional<double> value, double scale = 1,
             const std::string& moreLabels = "")
    {
        if (!value)
            return;
        auto& lines = m_metrics[name];
        if (lines.empty())
            lines = fmt::format("# HELP gpuleash_{0} {1}\n# TYPE gpuleash_{0} {2}\n", name, help,
                                name.ends_with("_total") ? "counter" : "gauge");
        lines += fmt::format("gpuleash_{}{{{}{}{}}} {:.15g}\n", name, m_labels, moreLabels.empty() ? "" : ",",
                             moreLabels, *value * scale);
    }

    std::string text() const
    {
        std::string all;
        for (const auto& [name, lines] : m_metrics)
            all += lines;
        return all;
    }

private:
    std::string m_labels;
    std::map<std::string_view, std::string> m_metrics;
};

void exposeSensors(Exposition& out, const Reading& reading)
{
    out.add("busy_ratio", "How busy the device says it is.", reading.busyPercent, 0.01);
    out.add("memory_busy_ratio", "How busy its memory is.", reading.memoryBusyPercent, 0.01);
    out.add("vram_used_bytes", "Device memory in use.", reading.vramUsedBytes);
    out.add("vram_size_bytes", "Device memory in all.", reading.vramTotalBytes);
    out.add("gtt_used_bytes", "The computer's memory that the device uses.", reading.gttUsedBytes);
    out.add("gtt_size_bytes", "The most of the computer's memory that it may use.", reading.gttTotalBytes);
    out.add("power_limit_watts", "The most power that it may draw.", reading.powerLimitW);
    out.add("memory_clock_hertz", "The memory's clock.", reading.memoryClockMhz, 1e6);
    out.add("power_watts", "Power drawn.", reading.powerW);
    out.add("clock_hertz", "The core clock.", reading.coreClockMhz(), 1e6);
    out.add("fan_rpm", "The fan's speed.", reading.fanRpm);
    for (const auto& [sensor, degrees] : reading.allTemperaturesC())
        out.add("temperature_celsius", "Temperatures, by sensor.", degrees, 1, labelOf("sensor", sensor));
    for (const auto reason : {Throttling::Power, Throttling::Current, Throttling::Thermal, Throttling::Other}) {
        if (reading.throttling)
            out.add("throttled", "Whether the device slows itself down, by reason.",
                    reading.throttling->contains(reason), 1, labelOf("reason", nameOf(reason)));
    }
    for (const auto state : {CardState::Awake, CardState::Resting, CardState::Asleep, CardState::Gone})
        out.add("state", "Which state the device is in.", reading.state == state, 1, labelOf("state", nameOf(state)));
}

} // namespace

std::string asPrometheus(const MonitorSample& sample)
{
    Exposition out;
    for (const auto& [card, reading, share, setting, cap, resets] : sample.cards) {
        out.setCard(card);
        exposeSensors(out, reading);
        out.add("share_ratio", "The part of the time in which our dispatches are on the device.", share, 0.01);
        out.add("others_ratio", "How much of the device other programs use.", reading.othersPercent, 0.01);
        out.add("cap_ratio", "The most share allowed.", cap.cap.fraction());
        out.add("cap_info", "Why the cap is what it is.", 1, 1, labelOf("reason", nameOf(cap.reason)));
        out.add("resets_total", "Resets since monitoring began.", resets);
        if (card.watchdog.limit)
            out.add("watchdog_seconds", "How long work may hold the device.", toSeconds(*card.watchdog.limit));
        for (const auto& process : reading.processes) {
            const auto labels = fmt::format(R"(pid="{}",{},ours="{}")", process.pid, labelOf("process", process.name),
                                            process.job.has_value());
            out.add("process_busy_ratio", "How much of the device a process uses.", process.busyPercent, 0.01, labels);
            out.add("process_vram_bytes", "The device memory of a process.", process.memoryBytes, 1, labels);
            out.add("process_gtt_bytes", "The computer's memory that a process maps for it.", process.gttBytes, 1,
                    labels);
        }
    }
    return out.text();
}

} // namespace leash::cli
