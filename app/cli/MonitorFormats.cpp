#include "app/cli/MonitorFormats.h"

#include "app/cli/Terminal.h"
#include "core/base/CsvText.h"
#include "core/cap/board/CapJson.h"

namespace leash::cli {
namespace {

template <class T>
std::string textOr(const std::optional<T>& value, std::string_view format, std::string_view gap = "-")
{
    return value ? fmt::format(fmt::runtime(format), *value) : std::string(gap);
}

std::vector<std::string_view> throttlingNames(const Reading& reading)
{
    std::vector<std::string_view> names;
    for (const auto reason : reading.throttling.value_or(std::set<Throttling>{}))
        names.push_back(nameOf(reason));
    return names;
}

Json metricsJson(const GpuMetrics& metrics)
{
    const auto& status = metrics.throttleStatus;
    return {{"version", metrics.version},
            {"structure_size", metrics.size},
            {"activity_raw", metrics.activityRaw},
            {"activity_percent", metrics.activityPercent},
            {"temp_c", metrics.temperatureC},
            {"socket_power_w", metrics.socketPowerW},
            {"average_gfxclk_mhz", metrics.averageClockMhz},
            {"indep_throttle_status", status ? Json(fmt::format("{:#x}", *status)) : Json()}};
}

Json processJson(const ProcessUse& process)
{
    return {{"pid", process.pid},
            {"name", process.name},
            {"ours", process.job.has_value()},
            {"job", process.job},
            {"busy_percent", process.busyPercent},
            {"engines_percent", process.enginePercents},
            {"vram_bytes", process.memoryBytes},
            {"gtt_bytes", process.gttBytes}};
}

} // namespace

std::string jobText(const MonitorSample& sample, JobId job)
{
    return fmt::format("job {} ({})", numberOf(job), sample.jobNames.at(job));
}

std::string notesOn(const MonitoredCard& each, const MonitorSample& sample)
{
    std::vector<std::string> notes;
    if (const auto& reset = each.reading.reset) {
        notes.push_back("RESET: " + reset->cause);
        for (const auto job : reset->jobs)
            notes.push_back(jobText(sample, job) + " was running");
    } else if (each.resets > 0) {
        notes.push_back(formatCount(each.resets, "reset", "resets"));
    }
    if (each.cap.reason > CapReason::Alone)
        notes.emplace_back(describe(each.cap.reason));
    if (const auto remark = each.reading.remark(); !remark.empty())
        notes.push_back(remark);
    return fmt::format("{}", fmt::join(notes, "; "));
}

std::string asJson(const MonitorSample& sample)
{
    auto devices = Json::array();
    for (const auto& [card, reading, share, setting, cap, resets] : sample.cards) {
        auto processes = Json::array();
        for (const auto& process : reading.processes)
            processes.push_back(processJson(process));
        const auto& reset = reading.reset;
        devices.emplace_back(capKeys(setting, cap))
            .update({{"name", card.name},
                     {"driver", card.driver},
                     {"pci", card.pci},
                     {"pci_id", card.pciId},
                     {"state", nameOf(reading.state)},
                     {"runtime_status", reading.runtimeStatus},
                     {"busy_percent", reading.busyPercent},
                     {"mem_busy_percent", reading.memoryBusyPercent},
                     {"share_percent", share},
                     {"others_percent", reading.othersPercent},
                     {"vram_used_bytes", reading.vramUsedBytes},
                     {"vram_total_bytes", reading.vramTotalBytes},
                     {"gtt_used_bytes", reading.gttUsedBytes},
                     {"gtt_total_bytes", reading.gttTotalBytes},
                     {"temperatures_c", reading.temperaturesC},
                     {"all_temperatures_c", reading.allTemperaturesC()},
                     {"power_w", reading.powerW},
                     {"power_limit_w", reading.powerLimitW},
                     {"power_average_w", reading.powerAverageW},
                     {"power_input_w", reading.powerInputW},
                     {"clock_mhz", reading.clockMhz},
                     {"dpm_clock_mhz", reading.dpmClockMhz},
                     {"gt_clock_mhz", reading.gtClockMhz},
                     {"memory_clock_mhz", reading.memoryClockMhz},
                     {"fan_rpm", reading.fanRpm},
                     {"throttling", reading.throttling ? Json(throttlingNames(reading)) : Json()},
                     {"gpu_metrics", reading.metrics ? metricsJson(*reading.metrics) : Json()},
                     {"watchdog_s", card.watchdog.limit},
                     {"reset", reset ? Json{{"cause", reset->cause}, {"jobs", reset->jobs}} : Json()},
                     {"resets", resets},
                     {"processes", processes}});
    }
    return dump({{"time", sample.time}, {"devices", devices}}) + '\n';
}

std::string asTable(const MonitorSample& sample)
{
    // The padding keeps the columns still from one sample to the next.
    std::vector<Row> rows{{"TIME (UTC)", "DEVICE                   ", "BUSY ", "OURS ", "CAP  ", "MEMORY             ",
                           "TEMP  ", "POWER", "CLOCK   ", "FAN     ", "NOTES"}};
    for (const auto& each : sample.cards) {
        const auto& reading = each.reading;
        const auto [used, total] = std::pair(reading.memoryUsedBytes(), reading.memoryTotalBytes());
        const auto memory = used && total ? fmt::format("{} / {}", formatBytes(*used), formatBytes(*total)) : "-";
        rows.push_back(
            {sample.time.substr(11, 8), each.card.name, textOr(reading.busyPercent, "{:.0f} %"),
             fmt::format("{:.0f} %", each.sharePercent),
             each.cap.reason > CapReason::Alone ? fmt::format("{:.0f} %", each.cap.cap.percent()) : each.setting.text(),
             memory, textOr(reading.temperatureC(), "{:.0f} °C"), textOr(reading.powerW, "{:.0f} W"),
             textOr(reading.coreClockMhz(), "{:.0f} MHz"), textOr(reading.fanRpm, "{:.0f} rpm"),
             notesOn(each, sample)});
        for (const auto& process : reading.processes) {
            auto name = process.name;
            std::ranges::replace_if(name, [](char c) { return c == '\n' || c == '\t'; }, ' ');
            const auto bytes = reading.memoryOf(process);
            rows.push_back({"", fmt::format("{:>9} {}", process.pid, name), textOr(process.busyPercent, "{:.0f} %"), "",
                            "", bytes ? formatBytes(*bytes) : "-", "", "", "", "",
                            process.job ? "ours: " + jobText(sample, *process.job) : ""});
        }
    }
    const auto table = tableOf(rows);
    return sample.needsHeading ? table : table.substr(table.find('\n') + 1);
}

std::string asCsv(const MonitorSample& sample)
{
    std::string text;
    if (sample.needsHeading) {
        text = fmt::format("time,name,driver,pci,busy_percent,share_percent,cap_percent,vram_used_bytes,"
                           "vram_total_bytes,temperature_c,power_w,clock_mhz,fan_rpm{}\n",
                           sample.isWide ? ",others_percent,mem_busy_percent,cap_reason,state,throttling,resets" : "");
    }
    const auto cell = [](const auto& value) { return textOr(value, "{}", ""); };
    for (const auto& [card, reading, share, setting, cap, resets] : sample.cards) {
        text +=
            fmt::format("{},{},{},{},{},{},{},{},{},{},{},{},{}", sample.time, csvText(card.name), csvText(card.driver),
                        csvText(card.pci.value_or("")), cell(reading.busyPercent), share, cap.cap.percent(),
                        cell(reading.vramUsedBytes), cell(reading.vramTotalBytes), cell(reading.temperatureC()),
                        cell(reading.powerW), cell(reading.coreClockMhz()), cell(reading.fanRpm));
        if (sample.isWide) {
            text += fmt::format(",{},{},{},{},{},{}", cell(reading.othersPercent), cell(reading.memoryBusyPercent),
                                nameOf(cap.reason), nameOf(reading.state), fmt::join(throttlingNames(reading), " "),
                                resets);
        }
        text += '\n';
    }
    return text;
}

} // namespace leash::cli
