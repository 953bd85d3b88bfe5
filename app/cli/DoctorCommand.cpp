#include "app/cli/Commands.h"
#include "app/cli/Terminal.h"
#include "core/monitor/doctor/Diagnosis.h"
#include "core/monitor/sensors/Telemetry.h"

namespace leash::cli {
namespace {

/// Prints each topic as it is done, since some take seconds.
class Consultation {
public:
    explicit Consultation(bool asJson)
        : m_asJson(asJson)
    {
    }

    /// A check that cannot be made is a finding, and no reason to leave out the rest.
    void checkJob(std::string_view topic, const std::function<Diagnoses()>& check)
    {
        Diagnoses found;
        try {
            found = check();
        } catch (const std::exception& error) {
            found = {{Diagnosis::Fault, error.what()}};
        }
        if (!m_asJson && !found.empty() && std::exchange(m_topic, topic) != topic)
            fmt::print("{}\n", topic);
        for (const auto& diagnosis : found)
            add(topic, diagnosis);
        std::fflush(stdout);
    }

    ExitStatus conclude() const
    {
        const auto faults = m_counts[Diagnosis::Fault];
        if (m_asJson)
            fmt::print("{}\n", dump({{"checks", m_checks}}, 2));
        else
            fmt::print("\n{}, {}.\n", formatCount(faults, "fault", "faults"),
                       formatCount(m_counts[Diagnosis::Warning], "warning", "warnings"));
        return faults > 0 ? ExitStatus::Rejected : ExitStatus::Done;
    }

private:
    void add(std::string_view topic, const Diagnosis& diagnosis)
    {
        constexpr std::array verdicts{"ok", "note", "warning", "fault"};
        const auto* verdict = verdicts.at(diagnosis.verdict);
        ++m_counts.at(diagnosis.verdict);
        m_checks.push_back({{"topic", lowercase(topic)},
                            {"verdict", verdict},
                            {"text", diagnosis.text},
                            {"remedy", diagnosis.remedy}});
        if (m_asJson)
            return;
        fmt::print("  {:9}{}\n", verdict, printable(diagnosis.text));
        if (diagnosis.remedy)
            fmt::print("  {:9}→ {}\n", "", printable(*diagnosis.remedy));
    }

    bool m_asJson;
    std::string_view m_topic;
    Json m_checks = Json::array();
    std::array<std::uint64_t, 4> m_counts{};
};

} // namespace

ExitStatus doctor(bool asJson)
{
    Consultation consultation(asJson);
    consultation.checkJob("Loaders", examineLoaders);
    consultation.checkJob("Drivers", examineDrivers);

    std::vector<DeviceInfo> devices;
    std::vector<DeviceInfo> working;
    consultation.checkJob("Devices", [&] {
        devices = listDevices();
        // This throws the advice that a job would get.
        if (std::ranges::none_of(devices, &DeviceInfo::runsJobFiles))
            chooseDevice({}, std::nullopt);
        return Diagnoses{};
    });
    for (const auto& device : devices) {
        consultation.checkJob("Devices", [&] {
            if (!device.runsJobFiles()) {
                return Diagnoses{{Diagnosis::Note,
                                  fmt::format("{} {} ({}): programs can be leashed on it, but job files need OpenCL",
                                              device.index, device.name, device.platform)}};
            }
            auto found = examineDevice(device);
            if (found.front().verdict != Diagnosis::Fault)
                working.push_back(device);
            return found;
        });
    }
    if (!working.empty())
        consultation.checkJob("Layer", [&] { return examineLayer(fs::canonical("/proc/self/exe"), working.front()); });
    if (std::ranges::any_of(devices, [](const DeviceInfo& device) { return device.apis.contains(Api::Vulkan); }))
        consultation.checkJob("Layer", [&] { return examineVulkanLayer(fs::canonical("/proc/self/exe")); });
    consultation.checkJob("Cards", [&] {
        const Board board;
        return examineCards(Telemetry(board).cards(), devices);
    });
    consultation.checkJob("Resets", examineKernelLog);
    return consultation.conclude();
}

} // namespace leash::cli
