#include "core/base/Folders.h"
#include "core/base/Process.h"
#include "core/monitor/doctor/Diagnosis.h"
#include "core/monitor/doctor/SelfTest.h"

#include <fmt/format.h>

#include <unistd.h>

namespace leash {
namespace {

constexpr Duration selfTestPatience = 60s;

std::string failureOf(const Capture& result)
{
    if (!result.ending)
        return "it did not end within " + formatDuration(selfTestPatience);
    const auto lastWords = split(trimmed(result.errors), '\n').back();
    return lastWords.empty() ? result.ending->describe() : std::string(lastWords);
}

Diagnoses examineAttaching(const fs::path& gpuleash, Api api, const std::vector<std::string>& program,
                           const std::string& remedy)
{
    // With a queue, a board and a history of its own, the test leaves no job among the user's.
    const auto scratch = folders::runtime() / fmt::format("doctor-{}", getpid());
    const auto file = scratch / "report.json";
    fs::create_directory(scratch);
    auto environment = currentEnvironment();
    environment["XDG_RUNTIME_DIR"] = scratch;
    environment["XDG_STATE_HOME"] = scratch / "state";
    Command command{gpuleash, {"run", "--api", wordOf(api), "--report", file, "--"}, environment};
    command.arguments.insert(command.arguments.end(), program.begin(), program.end());
    const auto result = capture(command, "", selfTestPatience);
    const auto report = Json::parse(tryReadFile(file).value_or(""), nullptr, false);
    // This waits for the job's recorder, which writes in there.
    capture({gpuleash, {"history", "limit"}, environment}, "", selfTestPatience);
    fs::remove_all(scratch);
    const auto layer = api == Api::OpenCl ? "the layer" : fmt::format("the {} layer", nameOf(api));
    if (!report.is_object() || !result.ending || !result.ending->succeeded())
        return {
            {Diagnosis::Fault, fmt::format("`gpuleash run` failed on the test of {}: {}", layer, failureOf(result))}};
    if (!report.contains("attached") || report["attached"] != true) {
        return {{Diagnosis::Fault,
                 fmt::format("{} does not attach, so `gpuleash run` cannot cap {} programs", layer, nameOf(api)),
                 remedy}};
    }
    return {{Diagnosis::Ok, layer + " attaches under `gpuleash run`"}};
}

} // namespace

Diagnoses examineDevice(const DeviceInfo& device)
{
    const auto name = fmt::format("{} {} ({} {})", device.index, device.name, device.platform, device.driverVersion);
    const auto result = capture(
        {.program = folders::helper("gpuleash-worker"), .arguments = {"selftest", std::to_string(device.index)}}, "",
        selfTestPatience);
    if (!result.ending || !result.ending->succeeded())
        return {{Diagnosis::Fault, fmt::format("{}: cannot run a kernel: {}", name, failureOf(result)),
                 "update this driver, or use another device"}};

    const auto test = Json::parse(result.output).get<SelfTest>();
    Diagnoses found;
    if (test.counted != SelfTest::iterations) {
        found.push_back({Diagnosis::Fault,
                         fmt::format("{}: wrong loop count: a loop of {} iterations ended after {}", name,
                                     formatCount(SelfTest::iterations), formatCount(test.counted)),
                         "results of long loops are silently wrong; update this driver, or use another device"});
    } else if (!test.isResultRight) {
        found.push_back({Diagnosis::Fault, name + ": integer arithmetic gave a wrong result",
                         "update this driver, or use another device"});
    }
    if (!test.areTimesPlausible) {
        found.push_back({Diagnosis::Warning,
                         fmt::format("{}: false profiling times: {} for a kernel that took {}", name,
                                     formatDuration(test.profiled), formatDuration(test.onHostClock)),
                         "jobs are timed by the host's clock instead, which costs some speed and precision"});
    }
    if (found.empty())
        found.push_back({Diagnosis::Ok, name + ": loop count, result and profiling times are right"});
    return found;
}

Diagnoses examineLayer(const fs::path& gpuleash, const DeviceInfo& device)
{
    return examineAttaching(gpuleash, Api::OpenCl,
                            {folders::helper("gpuleash-worker"), "selftest", std::to_string(device.index)},
                            "install ocl-icd 2.3 or later (ocl-icd-libopencl1)");
}

Diagnoses examineVulkanLayer(const fs::path& gpuleash)
{
    return examineAttaching(gpuleash, Api::Vulkan, {folders::helper("gpuleash-probe"), wordOf(Api::Vulkan)},
                            "install a Vulkan loader of version 1.3.207 or later (libvulkan1)");
}

} // namespace leash
