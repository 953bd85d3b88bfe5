#include "core/programs/opencl/LaunchCall.h"

namespace leash::layer {

std::optional<Geometry> LaunchCall::geometry() const
{
    if (dimensions < 1 || dimensions > 3 || !global)
        return std::nullopt;
    Geometry geometry{dimensions};
    std::uint64_t items = 1;
    for (std::size_t d = 0; d < dimensions; ++d) {
        geometry.global[d] = global[d];
        geometry.local[d] = local ? local[d] : 1;
        geometry.offset[d] = offset ? offset[d] : 0;
        if (global[d] == 0 || geometry.local[d] == 0 || geometry.offset[d] > SIZE_MAX - global[d]
            || __builtin_mul_overflow(items, global[d], &items))
            return std::nullopt;
    }
    return geometry;
}

bool LaunchCall::hasGeometry(const Geometry& other) const
{
    bool isSame = dimensions == other.dimensions && global;
    for (std::size_t d = 0; isSame && d < dimensions; ++d)
        isSame = global[d] == other.global[d] && (local ? local[d] : 1) == other.local[d]
            && (offset ? offset[d] : 0) == other.offset[d];
    return isSame;
}

void LaunchCall::send(cl_event gate)
{
    std::vector<cl_event> gated;
    if (gate) {
        gated.assign(waitList, waitList + waitCount);
        gated.push_back(gate);
    }
    const auto count = gate ? waitCount + 1 : waitCount;
    const auto* list = gate ? gated.data() : waitList;
    result = isTask
        ? driver.clEnqueueTask(queue, kernel, count, list, event)
        : driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, list, event);
}

cl::Event LaunchCall::sendWithEvent(cl_event gate)
{
    cl_event made = nullptr;
    auto* wanted = std::exchange(event, &made);
    send(gate);
    event = wanted;
    if (result != CL_SUCCESS || !made)
        return {};
    if (wanted)
        *wanted = made;
    return cl::Event(made, wanted != nullptr);
}

cl::Event LaunchCall::markReady(const WrappedQueue& wrapped) const
{
    cl_event marker = nullptr;
    if ((waitCount == 0) == (waitList == nullptr))
        mark(wrapped, waitCount, waitList, &marker);
    cl::Event ready(marker);
    wrapped.prepareToAsk(ready);
    return ready;
}

bool LaunchCall::waitsForEvents(const WrappedQueue& wrapped) const
{
    // Many programs chain their launches, which on a queue that is in order changes nothing.
    const auto isElsewhere = [&](cl_event awaited) { return queueOf(awaited) != queue; };
    return waitCount > 0
        && (!wrapped.timesBatches() || !wrapped.isInOrder() || std::ranges::any_of(waits(), isElsewhere));
}

cl_int LaunchCall::mark(const WrappedQueue& wrapped, cl_uint count, const cl_event* waits, cl_event* marker) const
{
    if (wrapped.isInOrder())
        return driver.clEnqueueMarkerWithWaitList(queue, count, waits, marker);
    // Out of order, a true marker can wait for every earlier command, where a launch waits only for barriers.
    const cl_uint zero = 0;
    const cl::Buffer scrap(cl::Context(wrapped.context, true), CL_MEM_READ_WRITE, sizeof zero);
    return driver.clEnqueueFillBuffer(queue, scrap(), &zero, sizeof zero, 0, sizeof zero, count, waits, marker);
}

} // namespace leash::layer
