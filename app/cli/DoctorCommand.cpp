#include "app/cli/Commands.h"
#include "app/cli/Terminal.h"
#include "core/base/DriverHabits.h"
#include "core/monitor/doctor/BugReport.h"
#include "core/monitor/doctor/Trial.h"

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
    void check(std::string_view topic, const std::function<Diagnoses()>& examine)
    {
        Diagnoses found;
        try {
            found = examine();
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

    const Json& checksToShare() const { return m_checksToShare; }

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
        if (!diagnosis.isPrivate)
            m_checksToShare.push_back(m_checks.back());
        if (m_asJson)
            return;
        fmt::print("  {:9}{}\n", verdict, printable(diagnosis.text));
        if (diagnosis.remedy)
            fmt::print("  {:9}→ {}\n", "", printable(*diagnosis.remedy));
    }

    bool m_asJson;
    std::string_view m_topic;
    Json m_checks = Json::array();
    Json m_checksToShare = Json::array();
    std::array<std::uint64_t, 4> m_counts{};
};

/// Returns its figures.
Json tryOut(Consultation& consultation, const DeviceInfo& device)
{
    Trial trial(fs::canonical("/proc/self/exe"), device);
    consultation.check("Trial", [&] {
        return Diagnoses{{Diagnosis::Note,
                          fmt::format("on {} {}, for about a minute; leave the machine alone meanwhile", device.index,
                                      device.name)}};
    });
    for (const auto part : {&Trial::exactness, &Trial::caps, &Trial::neighbour})
        consultation.check("Trial", [&] { return (trial.*part)(); });
    return trial.figures();
}

} // namespace

ExitStatus doctor(const DoctorOptions& options)
{
    // A file that cannot be written is said at once, and not after a minute.
    auto file = options.report ? std::optional<StagedFile>(*options.report) : std::nullopt;
    if (options.device)
        chooseDevice(listDevices(), options.device);

    Consultation consultation(options.asJson);
    consultation.check("Loaders", examineLoaders);
    consultation.check("Drivers", examineDrivers);

    std::vector<DeviceInfo> devices;
    std::vector<DeviceInfo> working;
    consultation.check("Devices", [&] {
        devices = listDevices();
        // This throws the advice that a job would get.
        if (std::ranges::none_of(devices, &DeviceInfo::runsJobFiles))
            chooseDevice({}, std::nullopt);
        return Diagnoses{};
    });
    for (const auto& device : devices) {
        consultation.check("Devices", [&] {
            if (!device.runsJobFiles()) {
                return Diagnoses{{Diagnosis::Note,
                                  fmt::format("{} {} ({}): programs can be leashed on it, but job files need OpenCL",
                                              device.index, device.name, device.platform)}};
            }
            if (DriverHabits::of(device).isObsolete) {
                return Diagnoses{{Diagnosis::Note,
                                  fmt::format("{} {} ({}): this driver is obsolete, and is used only if you ask for it",
                                              device.index, device.name, device.platform)}};
            }
            auto found = examineDevice(device);
            if (found.front().verdict != Diagnosis::Fault)
                working.push_back(device);
            return found;
        });
    }
    if (!working.empty())
        consultation.check("Layer", [&] { return examineLayer(fs::canonical("/proc/self/exe"), working.front()); });
    if (std::ranges::any_of(devices, [](const DeviceInfo& device) { return device.apis.contains(Api::Vulkan); }))
        consultation.check("Layer", [&] { return examineVulkanLayer(fs::canonical("/proc/self/exe")); });
    consultation.check("Cards", [&] {
        const Board board;
        return examineCards(Telemetry(board).cards(), devices);
    });
    consultation.check("Resets", examineKernelLog);
    if (!file)
        return consultation.conclude();

    Json trial;
    consultation.check("Trial", [&] {
        const auto& device = chooseDevice(devices, options.device);
        if (std::ranges::count(working, device.index, &DeviceInfo::index) == 0)
            return Diagnoses{{Diagnosis::Note, fmt::format("left out, since {} cannot run a job", device.name)}};
        trial = tryOut(consultation, device);
        return Diagnoses{};
    });
    const Board board;
    auto report = describeMachine(devices, Telemetry(board).sample(Clock::now()));
    report.update({{"version", 1}, {"checks", consultation.checksToShare()}, {"trial", trial}});
    file->write(dump(withoutPersonalData(report), 2) + '\n');
    file->commit();
    const auto status = consultation.conclude();
    fmt::print(stderr, "The report is in {}. It names no user, machine or program of yours.\n",
               printable(options.report.value_or("")));
    return status;
}

} // namespace leash::cli
