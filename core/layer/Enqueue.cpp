#include "core/layer/Enqueue.h"

#include "core/layer/CutLaunch.h"
#include "core/layer/Lane.h"
#include "core/layer/Session.h"
#include "core/sizing/LocalSize.h"

namespace leash::layer {
namespace {

/// Brings the kernel's record of its last launch up to this one.
void updateLast(WrappedKernel& kernel, const LaunchCall& call, cl_device_id device, const Geometry& asked)
{
    auto& last = kernel.last;
    if (last.device != device) {
        last = {.onDevice = kernel.program->kernelOn(device, kernel.name)};
        last.device = device;
        if (last.onDevice->twins)
            last.launch.kernel = last.onDevice->twins->signature();
    }
    const auto& twins = last.onDevice->twins;
    const bool isNewShape = last.asked != asked || last.launch.localIsOurs != !call.local;
    if (!twins || (!isNewShape && !last.hasNewArguments))
        return;

    auto& launch = last.launch;
    if (isNewShape) {
        const auto& info = twins->site().device().info;
        last.asked = launch.geometry = asked;
        launch.localIsOurs = !call.local;
        if (!call.local)
            launch.geometry.local =
                launch.kernel.requiredLocal.value_or(chooseLocal(asked.global, info, info.largestGroup));
    }
    last.hasNewArguments = false;
    kernel.arguments.describeScalars(launch);
    if (const auto& work = twins->analysis().work) {
        const auto items = static_cast<double>(volumeOf(asked.global));
        last.extent = {items, items / static_cast<double>(launch.geometry.groupSize()),
                       std::max(work->bounds(launch.facts()).most, 1.0)};
    }
    if (isNewShape && kernel.arguments.suit(launch.kernel) && last.onDevice->isFirstOfShape(asked)) {
        auto whole = launch;
        kernel.arguments.describeLocals(whole);
        kernel.arguments.describeBuffers(whole);
        twins->check(whole);
    }
}

/// Why a launch cannot be cut although its kernel can. Mostly it is invalid, and the driver will say so.
std::optional<std::string> obstacleTo(const LaunchCall& call, const Arguments& arguments, Twins& twins, Launch& launch)
{
    if (session().missesArguments)
        return "the program can set arguments through an extension, unseen";
    if (!arguments.suit(launch.kernel))
        return "it has an argument that cannot be passed on";
    arguments.describeLocals(launch);

    const auto& device = twins.site().device();
    auto& geometry = launch.geometry;
    const auto& required = launch.kernel.requiredLocal;
    if (!call.local && (twins.analysis().seesGroups || required)) {
        const auto local = twins.site().driversLocalSize(geometry, required);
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

void route(LaunchCall& call, WrappedQueue& queue, WrappedKernel& kernel, const Geometry& asked)
{
    std::unique_lock launching(kernel.launching);
    updateLast(kernel, call, queue.device, asked);
    const auto onDevice = kernel.last.onDevice;
    const auto extent = kernel.last.extent;
    launching.unlock();

    auto& lane = onDevice->lane;
    const auto& costs = onDevice->costs;
    const bool canBeCut = onDevice->report.protection != Protection::Whole;
    const bool mayGoUncut = extent && !(canBeCut && session().attachment().cut.finest);
    if (!kernel.arguments.areSet(kernel.argumentCount) && !session().missesArguments) {
        // NVIDIA's driver does not notice that in a queue that is held up, and runs the kernel.
        lane.waitingRoom().awaitClear(call.queue);
        return;
    }
    lane.waitingRoom().awaitRoom(call.queue, !canBeCut || (mayGoUncut && costs->mayBeShort(*extent)));
    const auto quote = mayGoUncut ? costs->ifShort(*extent) : std::nullopt;

    std::optional<std::string> obstacle;
    if (!quote && canBeCut) {
        launching.lock();
        updateLast(kernel, call, queue.device, asked);
        auto launch = kernel.last.launch;
        launching.unlock();
        obstacle = kernel.program->context != queue.context
            ? "it is launched in another context than its own"
            : obstacleTo(call, kernel.arguments, onDevice->twins.value(), launch);
        if (!obstacle) {
            sendCut(call, queue, onDevice, std::move(launch), kernel.arguments, extent);
            onDevice->counts.launches += call.result == CL_SUCCESS;
            if (call.result)
                return;
            obstacle = "the driver would not take its wait list for a marker";
        }
    } else if (!onDevice->isDeclared && !canBeCut) {
        // The warning has to come first.
        declare(*onDevice, onDevice->report);
    }

    lane.send(call, queue, kernel.name, quote ? *quote : costs->ofUnknown(extent), costs);
    if (call.result != CL_SUCCESS)
        return;
    ++onDevice->counts.launches;
    ++onDevice->counts.dispatches;
    if (obstacle)
        declare(*onDevice, {.name = kernel.name, .reason = obstacle});
    else if (!onDevice->isDeclared && !onDevice->isDeclared.exchange(true))
        declare(*onDevice, onDevice->report);
}

} // namespace

cl_int enqueue(LaunchCall call)
{
    session().attempt([&] {
        const auto kernel = session().kernels.find(call.kernel);
        const auto queue = wrappedQueue(call.queue);
        const auto geometry = call.geometry();
        if (kernel && queue && geometry)
            route(call, *queue, *kernel, *geometry);
    });
    if (call.result)
        return *call.result;

    call.send();
    if (call.result == CL_SUCCESS && call.geometry())
        session().note("a launch went past the leash, uncut and uncounted");
    return call.result.value_or(CL_SUCCESS);
}

} // namespace leash::layer
