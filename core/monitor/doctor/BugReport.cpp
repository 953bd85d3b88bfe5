#include "core/monitor/doctor/BugReport.h"

#include "core/base/Process.h"
#include "core/monitor/doctor/Advice.h"

#include <pwd.h>
#include <regex>
#include <sys/utsname.h>
#include <unistd.h>

namespace leash {
namespace {

Json describeCard(const CardSample& sample)
{
    const auto& reading = sample.reading;
    return {{"name", sample.card.name},
            {"driver", sample.card.driver},
            {"pci", sample.card.pci},
            {"pci_id", sample.card.pciId},
            {"source", sample.card.source},
            {"watchdog", sample.card.watchdog.text},
            {"state", nameOf(reading.state)},
            {"busy_percent", reading.busyPercent},
            {"vram_total_bytes", reading.vramTotalBytes},
            {"gtt_total_bytes", reading.gttTotalBytes},
            {"temperatures_c", reading.allTemperaturesC()},
            {"power_w", reading.powerW},
            {"power_limit_w", reading.powerLimitW},
            {"clock_mhz", reading.coreClockMhz()},
            {"gpu_metrics", reading.metrics ? Json(reading.metrics->version) : Json()}};
}

std::regex wholeWord(const std::string& word)
{
    return std::regex(R"(\b)" + std::regex_replace(word, std::regex(R"([^\w])"), R"(\$&)") + R"(\b)");
}

void scrub(Json& json, const std::vector<std::pair<std::regex, const char*>>& replacements)
{
    if (json.is_structured()) {
        for (auto& part : json)
            scrub(part, replacements);
    } else if (json.is_string()) {
        for (const auto& [pattern, instead] : replacements)
            json = std::regex_replace(json.get<std::string>(), pattern, instead);
    }
}

} // namespace

Json describeMachine(const std::vector<DeviceInfo>& devices, const std::vector<CardSample>& cards)
{
    utsname system{};
    uname(&system);
    Json machine{{"gpuleash", GPULEASH_VERSION},
                 {"distribution", Distribution::current().name},
                 {"kernel", std::string(std::data(system.release))},
                 {"devices", devices}};
    auto environment = currentEnvironment();
    for (const auto* name : {"XDG_SESSION_TYPE", "XDG_CURRENT_DESKTOP", "RUSTICL_ENABLE", "RUSTICL_FEATURES",
                             "AMD_DEBUG", "HSA_OVERRIDE_GFX_VERSION"})
        machine["environment"][name] = environment[name];
    for (const auto& card : cards)
        machine["cards"].push_back(describeCard(card));
    return machine;
}

Json withoutPersonalData(Json report)
{
    // Of a path outside the system's folders, only the file's name is left.
    std::vector<std::pair<std::regex, const char*>> replacements{
        {std::regex(R"((^|[\s"'(=])/(?!(usr|lib|lib64|etc|dev|sys|proc)/)([^/\n]+/)+)"), "$1…/"}};
    utsname system{};
    uname(&system);
    const auto* user = getpwuid(getuid());
    for (const auto& name :
         {std::string(std::data(system.nodename)), std::string(user && user->pw_uid != 0 ? user->pw_name : "")}) {
        if (!name.empty())
            replacements.emplace_back(wholeWord(name), "…");
    }
    scrub(report, replacements);
    return report;
}

} // namespace leash
