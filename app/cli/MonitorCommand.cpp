#include "app/cli/Commands.h"
#include "app/cli/Terminal.h"
#include "core/base/Text.h"
#include "core/board/DispatchFeed.h"
#include "core/telemetry/Card.h"

#include <fmt/chrono.h>

#include <cmath>
#include <thread>

namespace leash::cli {
namespace {

struct CardSample {
    const Card& card;
    Reading reading;
    double sharePercent = 0;
    Cap cap;
};

struct Sample {
    std::string time;
    std::vector<CardSample> cards;
    bool isFirst = false;
};

std::string timeNow()
{
    const auto now = std::chrono::system_clock::now();
    return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(std::chrono::system_clock::to_time_t(now)),
                       now.time_since_epoch() % 1s / 1ms);
}

template <class T>
std::string textOr(const std::optional<T>& value, std::string_view format, std::string_view gap)
{
    return value ? fmt::format(fmt::runtime(format), *value) : std::string(gap);
}

std::string asJson(const Sample& sample)
{
    auto devices = Json::array();
    for (const auto& [card, reading, share, cap] : sample.cards) {
        devices.push_back({{"name", card.name},
                           {"driver", card.driver},
                           {"pci", card.pci},
                           {"busy_percent", reading.busyPercent},
                           {"share_percent", share},
                           {"cap_percent", cap.percent()},
                           {"vram_used_bytes", reading.vramUsedBytes},
                           {"vram_total_bytes", reading.vramTotalBytes},
                           {"temperatures_c", reading.temperaturesC},
                           {"power_w", reading.powerW},
                           {"clock_mhz", reading.clockMhz},
                           {"fan_rpm", reading.fanRpm},
                           {"processes", Json::array()}});
    }
    return dump({{"time", sample.time}, {"devices", devices}}) + '\n';
}

std::string asTable(const Sample& sample)
{
    std::vector<Row> rows{{"TIME (UTC)", "DEVICE", "BUSY ", "OURS ", "CAP  ", "MEMORY             ", "TEMP  ", "POWER",
                           "CLOCK   ", "FAN"}};
    for (const auto& [card, reading, share, cap] : sample.cards) {
        const auto memory = reading.vramUsedBytes && reading.vramTotalBytes
            ? fmt::format("{} / {}", formatBytes(*reading.vramUsedBytes), formatBytes(*reading.vramTotalBytes))
            : "-";
        rows.push_back({sample.time.substr(11, 8), card.name, textOr(reading.busyPercent, "{:.0f} %", "-"),
                        fmt::format("{:.0f} %", share), cap.text(), memory,
                        textOr(reading.temperatureC(), "{:.0f} °C", "-"), textOr(reading.powerW, "{:.0f} W", "-"),
                        textOr(reading.clockMhz, "{:.0f} MHz", "-"), textOr(reading.fanRpm, "{:.0f} rpm", "-")});
    }
    const auto table = tableOf(rows);
    return sample.isFirst ? table : table.substr(table.find('\n') + 1);
}

/// Quoted, and with an apostrophe before anything that a spreadsheet would take for a formula.
std::string csvText(const std::string& text)
{
    return fmt::format("\"{}{}\"", text.find_first_of("=+-@\t\r") == 0 ? "'" : "", fmt::join(split(text, '"'), "\"\""));
}

std::string asCsv(const Sample& sample)
{
    std::string text = sample.isFirst ? "time,name,driver,pci,busy_percent,share_percent,cap_percent,vram_used_bytes,"
                                        "vram_total_bytes,temperature_c,power_w,clock_mhz,fan_rpm\n"
                                      : "";
    const auto cell = [](const auto& value) { return textOr(value, "{}", ""); };
    for (const auto& [card, reading, share, cap] : sample.cards) {
        text += fmt::format("{},{},{},{},{},{},{},{},{},{},{},{},{}\n", sample.time, csvText(card.name),
                            csvText(card.driver), csvText(card.pci.value_or("")), cell(reading.busyPercent), share,
                            cap.percent(), cell(reading.vramUsedBytes), cell(reading.vramTotalBytes),
                            cell(reading.temperatureC()), cell(reading.powerW), cell(reading.clockMhz),
                            cell(reading.fanRpm));
    }
    return text;
}

std::string asPrometheus(const Sample& sample)
{
    std::map<std::string_view, std::string> metrics;
    for (const auto& [card, reading, share, cap] : sample.cards) {
        const auto labels = fmt::format("name={},driver={},pci={}", dump(printable(card.name)), dump(card.driver),
                                        dump(card.pci.value_or("")));
        const auto add = [&](std::string_view name, std::string_view help, std::optional<double> value,
                             double scale = 1, const std::string& more = "") {
            if (value) {
                metrics
                    .try_emplace(name, fmt::format("# HELP gpuleash_{0} {1}\n# TYPE gpuleash_{0} gauge\n", name, help))
                    .first->second += fmt::format("gpuleash_{}{{{}{}}} {:.15g}\n", name, labels, more, *value * scale);
            }
        };
        add("busy_ratio", "How busy the device says it is.", reading.busyPercent, 0.01);
        add("share_ratio", "The part of the time in which our dispatches are on the device.", share, 0.01);
        add("cap_ratio", "The most share allowed.", cap.fraction());
        add("vram_used_bytes", "Device memory in use.", reading.vramUsedBytes);
        add("vram_size_bytes", "Device memory in all.", reading.vramTotalBytes);
        add("power_watts", "Power drawn.", reading.powerW);
        add("clock_hertz", "The core clock.", reading.clockMhz, 1e6);
        add("fan_rpm", "The fan's speed.", reading.fanRpm);
        for (const auto& [sensor, degrees] : reading.temperaturesC)
            add("temperature_celsius", "Temperatures, by sensor.", degrees, 1, ",sensor=" + dump(printable(sensor)));
    }
    std::string text;
    for (const auto& [name, lines] : metrics)
        text += lines;
    return text;
}

} // namespace

ExitStatus monitor(const MonitorOptions& options)
{
    const auto interval = parseDuration(options.interval);
    if (interval < 10ms)
        throw badInput("--interval: sensors do not change that fast; give at least 10ms");
    const auto format = std::map<std::string, std::string (*)(const Sample&)>{
        {"table", asTable},
        {"json", asJson},
        {"csv", asCsv},
        {"prometheus",
         asPrometheus}}.at(options.format);

    const auto cards = options.sysfs ? findCardsIn(*options.sysfs) : findCards();
    const Board board;
    DispatchFeed feed(board);
    std::vector<DispatchRecord> records;

    // The CPU's load is a difference, so even the first sample needs a moment.
    auto due = Clock::now() + (options.sysfs ? 0ns : std::min<Duration>(interval, 200ms));
    for (std::uint64_t taken = 0; taken != options.count; ++taken, due = std::max(due + interval, Clock::now())) {
        // In short sleeps, so that no record is overwritten during a long interval.
        do {
            std::this_thread::sleep_until(std::min(due, Clock::now() + 200ms));
            std::ranges::copy(feed.read(), std::back_inserter(records));
        } while (Clock::now() < due);

        // A dispatch is published only after it ends, so the last moments are not known yet.
        const auto end = Clock::now() - 30ms;
        const Span window{end - interval, end};
        Sample sample{timeNow(), {}, taken == 0};
        for (const auto& card : cards) {
            const auto device = board.findDevice(card.key());
            Duration busy{};
            for (const auto& record : records)
                busy += record.device == device ? chargeWithin(record, window) : 0ns;
            sample.cards.push_back({card, card.sensor->read(),
                                    std::min(std::round(1000 * toSeconds(busy) / toSeconds(interval)) / 10, 100.0),
                                    board.cap(card.key())});
        }
        std::erase_if(records, [&](const DispatchRecord& record) { return record.span.end < window.end; });
        fmt::print("{}", format(sample));
        std::fflush(stdout);
    }
    return ExitStatus::Done;
}

} // namespace leash::cli
