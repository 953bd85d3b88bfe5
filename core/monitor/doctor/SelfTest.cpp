#include "core/monitor/doctor/SelfTest.h"

#include "core/cutting/driver/Device.h"

namespace leash {
namespace {

// The count is in the result, and no compiler can work out either without running the loop.
constexpr auto selfTestSource = R"(kernel void count(global uint *v, uint n) {
    uint x = 1, counted = 0;
    for (; counted < n && x != 0; counted++)
        x = (x ^ x >> 15) * 2654435761u;
    v[0] = counted;
    v[1] = x;
})";

std::uint32_t expectedHash()
{
    std::uint32_t x = 1;
    for (std::uint32_t i = 0; i < SelfTest::iterations; ++i)
        x = (x ^ x >> 15) * 2654435761U;
    return x;
}

} // namespace

SelfTest runSelfTest(const std::string& device)
{
    const auto opened = Device::open(device);
    cl::Kernel kernel(cl::Program(opened.context, selfTestSource, true), "count");
    std::array<cl_uint, 2> values{};
    const cl::Buffer buffer(opened.context, CL_MEM_WRITE_ONLY, sizeof values);
    kernel.setArg(0, buffer);
    kernel.setArg(1, SelfTest::iterations);

    SelfTest test{.areTimesPlausible = true};
    cl_ulong previousEnd = 0;
    for (int run = 0; run < 3; ++run) {
        cl::Event event;
        const auto sent = Clock::now();
        opened.queue.enqueueNDRangeKernel(kernel, cl::NullRange, 1, 1, nullptr, &event);
        event.wait();
        test.onHostClock = Clock::now() - sent;
        cl_ulong start = 0;
        cl_ulong end = 0;
        clGetEventProfilingInfo(event(), CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr);
        clGetEventProfilingInfo(event(), CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr);
        test.profiled = Duration(end - start);

        // A busy host makes its own time too long, but no device does three dependent operations in under 0.25 ns.
        const Duration quickest(SelfTest::iterations / 4);
        test.areTimesPlausible &= start >= std::exchange(previousEnd, end) && test.profiled >= quickest
            && test.profiled <= scaled(test.onHostClock, 1.1) + 100us;
    }
    opened.queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof values, values.data());
    test.counted = values[0];
    test.isResultRight = values[1] == expectedHash();
    return test;
}

} // namespace leash
