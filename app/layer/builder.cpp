// gpuleash-builder: does one TrialBuild, from standard input to standard output.

#include "core/base/Files.h"
#include "core/base/Process.h"
#include "core/cutting/driver/Compiler.h"
#include "core/kernel/model/BuildSteps.h"
#include "core/programs/link/TrialBuild.h"

#include <csignal>
#include <sys/prctl.h>
#include <thread>
#include <unistd.h>

namespace {

using namespace leash;

/// Drivers reserve far more address space than they use, so a resource limit would stop them from starting.
void watchMemory()
{
    for (const auto limit = memoryHeldBy(getpid()) + buildMemoryLimit(); memoryHeldBy(getpid()) < limit;)
        std::this_thread::sleep_for(20ms);
    _exit(TrialBuild::outOfMemory);
}

Device openLike(const DeviceInfo& wanted)
try {
    const auto found = findDevices();
    for (const auto& info : found.infos) {
        if (info.compilerIdentity() == wanted.compilerIdentity())
            return {found.handles.at(info.index), info};
    }
    _exit(TrialBuild::cannotReachDevice);
} catch (const cl::Error&) {
    _exit(TrialBuild::cannotReachDevice);
}

/// Some drivers compile when a kernel is enqueued. It waits for an event that never comes, so any arguments will do.
void enqueueNeverToRun(cl::Program program, const Device& device)
{
    std::vector<cl::Kernel> kernels;
    program.createKernels(&kernels);
    const auto& kernel = kernels.at(0);
    const std::array<char, 128> zeroes{};
    for (cl_uint position = 0; position < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++position) {
        auto size = zeroes.size();
        while (size > 0 && clSetKernelArg(kernel(), position, size, zeroes.data()) != CL_SUCCESS)
            size /= 2;
        if (size == 0 && clSetKernelArg(kernel(), position, 1, nullptr) != CL_SUCCESS)
            return;
    }
    const std::size_t one = 1;
    auto* never = clCreateUserEvent(device.context(), nullptr);
    clEnqueueNDRangeKernel(device.queue(), kernel(), 1, nullptr, &one, nullptr, 1, &never, nullptr);
}

TrialBuild::Result build(const TrialBuild& trial, const Device& device)
{
    const Compiler compiler(device);
    const auto start = Clock::now();
    const auto built =
        trial.isLean ? compiler.buildLean(trial.source, trial.options) : compiler.build(trial.source, trial.options);
    if (!built.program)
        return {{built.options, BuildOutcome::Error, built.took}, built.log};
    // Drivers that leave their compiling to the first launch do it for this too.
    const auto binary = built.program->getInfo<CL_PROGRAM_BINARIES>().at(0);
    if (trial.triesLaunch)
        enqueueNeverToRun(*built.program, device);
    return {{built.options, BuildOutcome::Ok, Clock::now() - start}, built.log, {binary.begin(), binary.end()}};
}

} // namespace

int main()
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_DUMPABLE, 0);
    const auto answer = takeStandardOutput(STDERR_FILENO);

    const TrialBuild trial = Json::from_msgpack(FileDescriptor(STDIN_FILENO).readRest().value_or(""));
    if (trial.localSize)
        setenv("POCL_BINARY_SPECIALIZE_WG",
               fmt::format("{}-goffs0-smallgrid", fmt::join(*trial.localSize, "-")).c_str(), 1);
    // NVIDIA's driver then makes and ends a context in half the time.
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 1);
    const auto device = openLike(trial.device);
    std::thread(watchMemory).detach();
    // Drivers can hang or crash as they unload.
    _exit(answer.write(pack(build(trial, device))) ? 0 : 1);
}
