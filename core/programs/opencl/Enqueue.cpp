#include "core/programs/opencl/Enqueue.h"

#include "core/cap/ledger/Governor.h"
#include "core/kernel/model/LocalSize.h"
#include "core/programs/opencl/CutLaunch.h"
#include "core/programs/opencl/DeviceScheduler.h"
#include "core/programs/opencl/Session.h"

namespace leash::layer {
namespace {

/// Brings the kernel's record of its last launch up to this one. False if its sizes make no sense.
bool updateLast(WrappedKernel& kernel, const LaunchCall& call, cl_device_id device)
{
    auto& last = kernel.last;
    const bool isNewShape =
        last.device != device || !call.hasGeometry(last.asked) || last.launch.localIsOurs != !call.local;
    if (!isNewShape && !last.hasNewArguments)
        return true;
    const auto geometry = call.geometry();
    if (!geometry)
        return false;
    const auto& asked = *geometry;
    if (last.device != device) {
        if (!kernel.onDevices.contains(device))
            kernel.onDevices.emplace(device, kernel.program->kernelOn(device, kernel.name));
        last.device = device;
        last.outlook = {kernel.onDevices.at(device).get()};
        last.launch = {};
        if (const auto& known = last.outlook.onDevice->twins)
            last.launch.kernel = known->signature();
    }
    auto& onDevice = *last.outlook.onDevice;
    const auto& twins = onDevice.twins;
    auto& launch = last.launch;
    last.asked = asked;
    last.hasNewArguments = false;
    launch.localIsOurs = !call.local;
    if (!twins)
        return true;

    if (isNewShape) {
        const auto& info = twins->deviceContext().device().info;
        launch.geometry = asked;
        if (!call.local)
            launch.geometry.local =
                launch.kernel.requiredLocal.value_or(chooseLocal(asked.global, info, info.largestGroup));
    }
    kernel.arguments.describeScalars(launch);
    last.outlook.local = launch.geometry.local;
    last.outlook.forecast = Forecast::of(launch, twins->analysis(), twins->deviceContext().device().info);
    last.choiceRevision = 0;
    if (isNewShape && kernel.arguments.suit(launch.kernel) && onDevice.isFirstOfShape(asked))
        last.needsCheck = true;
    return true;
}

/// It has no device if the launch's sizes make no sense.
WrappedKernel::Outlook outlookOf(WrappedKernel& kernel, const LaunchCall& call, cl_device_id device)
{
    const std::scoped_lock launching(kernel.launching);
    if (!updateLast(kernel, call, device))
        return {};
    auto& outlook = kernel.last.outlook;
    const auto& onDevice = *outlook.onDevice;
    if (!onDevice.profiler)
        return outlook;
    if (const auto revision = onDevice.profiler->chooser().revision();
        std::exchange(kernel.last.choiceRevision, revision) != revision) {
        outlook.way = onDevice.profiler->chooser().choose(outlook.forecast, briefSliceOf(onDevice.scheduler.slice()));
        outlook.isSettled = outlook.way.cut == Protection::Whole;
    }
    if (!outlook.isSettled)
        outlook.way = onDevice.wayOf(outlook.forecast, outlook.local);
    return outlook;
}

void checkLast(WrappedKernel& kernel)
{
    const std::scoped_lock launching(kernel.launching);
    if (!kernel.last.needsCheck.exchange(false) || !kernel.arguments.suit(kernel.last.launch.kernel))
        return;
    auto whole = kernel.last.launch;
    kernel.arguments.describeLocals(whole);
    kernel.arguments.describeBuffers(whole);
    kernel.last.outlook.onDevice->twins->check(whole);
}

/// Why a launch cannot be cut although its kernel can. Mostly it is invalid, and the driver will say so.
std::optional<std::string> obstacleTo(const LaunchCall& call, const Arguments& arguments, KernelTwins& twins,
                                      Launch& launch)
{
    if (session().missesArguments)
        return "the program can set arguments through an extension, unseen";
    if (!arguments.suit(launch.kernel))
        return "it has an argument that cannot be passed on";
    arguments.describeLocals(launch);

    const auto& device = twins.deviceContext().device();
    auto& geometry = launch.geometry;
    const auto& required = launch.kernel.requiredLocal;
    if (!call.local && (twins.analysis().seesGroups || required)) {
        const auto local = twins.deviceContext().driversLocalSize(geometry, launch.kernel, twins.options());
        if (!local)
            return "the driver would not say which local size it takes";
        geometry.local = *local;
        launch.localIsOurs = false;
    }

    // NVIDIA's driver names a limit for each kernel that it does not keep to.
    const cl::Kernel kernel(call.kernel, true);
    const auto largestGroup = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device.handle);
    if (!call.local && !required && geometry.groupSize() > largestGroup)
        geometry.local = chooseLocal(geometry.global, device.info, largestGroup);
    for (std::size_t d = 0; d < geometry.dimensions; ++d) {
        if (geometry.global[d] % geometry.local[d] != 0)
            return "its work-groups are not all of one size";
        if (geometry.local[d] > device.info.largestGroupSides[d]
            || (device.info.addressBits < 64 && geometry.global[d] + geometry.offset[d] > UINT32_MAX))
            return "its sizes pass the device's limits";
    }
    if (geometry.groupSize() > (device.info.isNvidia() ? device.info.largestGroup : largestGroup)
        || required.value_or(geometry.local) != geometry.local
        || kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device.handle) > device.info.localBytes)
        return "its work-groups pass the kernel's limits";
    return std::nullopt;
}

void route(LaunchCall& call, WrappedQueue& queue, WrappedKernel& kernel)
{
    auto outlook = outlookOf(kernel, call, queue.device);
    if (!outlook.onDevice)
        return;
    auto& onDevice = *outlook.onDevice;
    auto& scheduler = onDevice.scheduler;
    if (!kernel.arguments.areSet(kernel.argumentCount) && !session().missesArguments) {
        // NVIDIA's driver does not notice that in a queue that is held up, and runs the kernel.
        scheduler.heldLaunches().awaitClear(call.queue);
        return;
    }
    if (scheduler.heldLaunches().holdsAny()) {
        const bool mayGoUncut = outlook.way.cut == Protection::Whole
            || (!session().layerSettings().cut.finest && onDevice.profiler->chooser().last() < scheduler.slice());
        scheduler.heldLaunches().awaitRoom(call.queue, mayGoUncut);
        outlook = outlookOf(kernel, call, queue.device);
    }

    std::optional<std::string> obstacle;
    if (outlook.way.cut != Protection::Whole) {
        std::unique_lock launching(kernel.launching);
        updateLast(kernel, call, queue.device);
        auto launch = kernel.last.launch;
        const auto shared = kernel.onDevices.at(queue.device);
        launching.unlock();
        obstacle = kernel.program->context != queue.context
            ? "it is launched in another context than its own"
            : obstacleTo(call, kernel.arguments, *onDevice.twins, launch);
        if (!obstacle) {
            sendCut(call, queue, shared, std::move(launch), kernel.arguments, outlook.forecast);
            onDevice.counts.cutLaunches += call.result == CL_SUCCESS;
            if (call.result)
                return;
            obstacle = "the driver would not take its wait list for a marker";
        }
        outlook.way = {};
    } else if (!onDevice.isDeclared && !onDevice.profiler) {
        // The warning has to come first.
        declare(onDevice, onDevice.report);
    }

    scheduler.send(call, queue, outlook);
    if (call.result != CL_SUCCESS)
        return;
    ++onDevice.counts.uncutLaunches;
    if (outlook.way.isTrusted)
        ++onDevice.counts.trustedLaunches;
    if (obstacle)
        declare(onDevice, {.name = kernel.name, .reason = obstacle});
    else if (!onDevice.isDeclared && !onDevice.isDeclared.exchange(true))
        declare(onDevice, onDevice.report);
}

} // namespace

cl_int enqueue(LaunchCall call)
{
    session().attempt([&] {
        auto* kernel = session().kernels.borrow(call.kernel);
        auto* queue = wrappedQueue(call.queue);
        if (!kernel || !queue)
            return;
        route(call, *queue, *kernel);
        // The device need not wait for this.
        if (kernel->last.needsCheck)
            checkLast(*kernel);
    });
    if (call.result)
        return *call.result;

    call.send();
    if (call.result == CL_SUCCESS && call.geometry())
        session().note("a launch went past the leash, uncut and uncounted");
    return call.result.value_or(CL_SUCCESS);
}

} // namespace leash::layer
