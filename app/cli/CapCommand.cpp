#include "app/cli/Commands.h"
#include "app/cli/Terminal.h"
#include "core/base/DeviceInfo.h"
#include "core/base/Text.h"
#include "core/cap/board/CapJson.h"

namespace leash::cli {
namespace {

/// A number from `least` to `most`, with or without its unit.
std::optional<double> parseLimit(const std::string& text, std::initializer_list<std::string_view> units, double least,
                                 double most)
{
    const auto word = lowercase(trimmed(text));
    const auto digits = std::min(word.find_first_not_of("0123456789."), word.size());
    const auto unit = trimmed(std::string_view(word).substr(digits));
    const auto number = parseNumber<double>(word.substr(0, digits));
    const bool isValid = (unit.empty() || std::ranges::count(units, unit) > 0) && number >= least && number <= most;
    return isValid ? number : std::nullopt;
}

/// Null if the options change no limit.
CapSettings::LimitsChange limitsChangeOf(const CapOptions& options)
{
    if (!options.floor && !options.maxTemperature && !options.maxPower)
        return nullptr;
    const auto isMeant = [](const auto& text) { return text && lowercase(trimmed(*text)) != "off"; };
    const auto floor = parseLimit(options.floor.value_or(""), {"%"}, 1, 100);
    const auto degrees = parseLimit(options.maxTemperature.value_or(""), {"c", "°c"}, 20, 120);
    const auto watts = parseLimit(options.maxPower.value_or(""), {"w"}, 1, 5000);
    if (options.floor && !floor)
        throw badInput("--floor: '{}' is not a percentage from 1 to 100", *options.floor);
    if (isMeant(options.maxTemperature) && !degrees)
        throw badInput("--max-temp: '{}' is not a temperature from 20 to 120 °C, or off", *options.maxTemperature);
    if (isMeant(options.maxPower) && !watts)
        throw badInput("--max-power: '{}' is not a power from 1 to 5000 W, or off", *options.maxPower);

    return [=](CapLimits& limits) {
        limits.floor = floor ? Cap::nearest(*floor) : limits.floor;
        limits.temperatureC = options.maxTemperature ? degrees : limits.temperatureC;
        limits.powerW = options.maxPower ? watts : limits.powerW;
    };
}

/// "cap 40 %", or "cap auto, now 55 % (yielding to others)".
std::string capText(Cap setting, CapInForce inForce)
{
    if (inForce.reason == CapReason::NotLeashed)
        return fmt::format("not leashed; cap {} once it sends a launch through us", setting.text());
    return "cap " + setting.text() + (inForce.reason == CapReason::Setting ? "" : ", now " + inForce.text());
}

std::string limitsText(const Ledger& ledger)
{
    const auto& limits = ledger.limits();
    std::string text;
    if (ledger.cap().isAuto() || limits != CapLimits{})
        text += fmt::format(", floor {:g} %", limits.floor.percent());
    if (limits.temperatureC)
        text += fmt::format(", at most {:g} °C", *limits.temperatureC);
    if (limits.powerW)
        text += fmt::format(", at most {:g} W", *limits.powerW);
    return text;
}

ExitStatus showOrSetJobCap(Board& board, JobId id, const CapOptions& options)
{
    Jobs jobs(board);
    if (options.cap && !jobs.setCap(id, Cap::parse(*options.cap)))
        throw badInput("job {} has already ended", numberOf(id));
    const auto job = jobs.view(id);
    auto json = capKeys(job.cap, job.capInForce);
    json["id"] = numberOf(id);
    fmt::print("{}\n",
               options.json ? dump(json, 2)
                            : fmt::format("job {}: {}", numberOf(id), capText(job.cap, job.capInForce)));
    return ExitStatus::Done;
}

} // namespace

ExitStatus showOrSetCap(const CapOptions& options)
{
    Board board;
    if (options.job)
        return showOrSetJobCap(board, JobId{*options.job}, options);

    const auto cap = options.cap ? std::optional(Cap::parse(*options.cap)) : std::nullopt;
    const auto change = limitsChangeOf(options);
    const auto apply = [&](const std::optional<std::string>& key) {
        if (cap)
            board.setCap(key, *cap);
        if (change)
            board.changeLimits(key, change);
    };

    // Listing devices takes a while, and the cap should not wait for it.
    if (!options.device)
        apply(std::nullopt);
    if (cap && !change && !options.device && !options.json) {
        fmt::print("all devices: cap {}\n", cap->text());
        return ExitStatus::Done;
    }
    auto devices = listDevices();
    if (options.device) {
        devices = {DeviceInfo(chooseDevice(devices, options.device))};
        apply(devices[0].key());
    }

    auto json = Json::array();
    for (const auto& device : devices) {
        const auto ledger = board.ledgerOf(device.key());
        const auto inForce = ledger.capInForce(Clock::now());
        auto& entry = json.emplace_back(capKeys(ledger.cap(), inForce));
        entry.update({{"index", device.index}, {"name", device.name}, {"pci", device.pci}});
        entry.update(Json(ledger.limits()));
        if (!options.json)
            fmt::print("{}: {}{}\n", printable(device.name), capText(ledger.cap(), inForce), limitsText(ledger));
    }
    if (options.json)
        fmt::print("{}\n", dump({{"devices", json}}, 2));
    return ExitStatus::Done;
}

} // namespace leash::cli
