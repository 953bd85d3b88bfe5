// gpuleash-builder: does one TrialBuild, from standard input to standard output.

#include "core/base/Files.h"
#include "core/opencl/Compiler.h"
#include "core/wrap/TrialBuild.h"

#include <csignal>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <thread>
#include <unistd.h>

namespace {

using namespace leash;

/// Drivers reserve far more address space than they use, so a resource limit would stop them from starting.
void watchMemory()
{
    constexpr long mostKibibytes = 4 << 20;
    for (rusage usage{}; getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_maxrss < mostKibibytes;)
        std::this_thread::sleep_for(20ms);
    _exit(TrialBuild::outOfMemory);
}

Device openLike(const DeviceInfo& wanted)
try {
    const auto found = findDevices();
    for (const auto& info : found.infos) {
        if (std::tie(info.platform, info.name, info.driverVersion)
            == std::tie(wanted.platform, wanted.name, wanted.driverVersion))
            return {found.handles.at(info.index), info};
    }
    _exit(TrialBuild::cannotReachDevice);
} catch (const cl::Error&) {
    _exit(TrialBuild::cannotReachDevice);
}

TrialBuild::Result build(const TrialBuild& trial, const Device& device)
{
    const Compiler compiler(device, [](const std::string&) {});
    const auto start = Clock::now();
    const auto built =
        trial.isLean ? compiler.buildLean(trial.source, trial.options) : compiler.build(trial.source, trial.options);
    if (!built.program)
        return {{built.options, BuildReport::Outcome::Error, built.took}, built.log};
    // Drivers that leave their compiling to the first launch do it for this too.
    const auto binary = built.program->getInfo<CL_PROGRAM_BINARIES>().at(0);
    return {{built.options, BuildReport::Outcome::Ok, Clock::now() - start}, built.log, {binary.begin(), binary.end()}};
}

} // namespace

int main()
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_DUMPABLE, 0);
    // Drivers print to standard output too.
    const FileDescriptor answer(dup(STDOUT_FILENO));
    dup2(STDERR_FILENO, STDOUT_FILENO);

    const TrialBuild trial = Json::from_msgpack(FileDescriptor(STDIN_FILENO).readRest().value_or(""));
    const auto device = openLike(trial.device);
    std::thread(watchMemory).detach();
    // Drivers can hang or crash as they unload.
    _exit(answer.write(pack(build(trial, device))) ? 0 : 1);
}
