#include "core/monitor/doctor/SelfTest.h"

#include "core/cutting/driver/Device.h"

#include <thread>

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

/// Without the options that opencl.hpp would add, which PoCL 6 refuses.
cl::Kernel buildKernel(const Device& device, const char* source, const char* name)
{
    const cl::Program program(device.context, source);
    program.build({device.handle});
    return {program, name};
}

constexpr auto frameSource = R"(kernel void pass(global uint *v, uint n) {
    uint x = get_global_id(0) + 1;
    for (uint i = 0; i < n; i++)
        x = (x ^ x >> 15) * 2654435761u;
    v[get_global_id(0)] = x;
})";

} // namespace

Frames runFrames(const std::string& device, Duration length, Duration period)
{
    constexpr int passes = 4;
    constexpr Duration wanted = 3ms;
    const auto opened = Device::open(device);
    const cl::CommandQueue queue(opened.context, opened.handle);
    const auto items = opened.info.computeUnits * (opened.info.type == DeviceType::Cpu ? 64 : 2048);
    const cl::Buffer buffer(opened.context, CL_MEM_WRITE_ONLY, items * sizeof(cl_uint));
    auto kernel = buildKernel(opened, frameSource, "pass");
    kernel.setArg(0, buffer);
    const auto frame = [&] {
        const auto start = Clock::now();
        for (int pass = 0; pass < passes; ++pass)
            queue.enqueueNDRangeKernel(kernel, cl::NullRange, items);
        queue.finish();
        return Clock::now() - start;
    };

    // From the device's description, so that every run has the same work whatever else is on the device.
    constexpr double operationsInRound = 6;
    kernel.setArg(1,
                  static_cast<cl_uint>(toSeconds(wanted) / passes * opened.info.speed() * 1e9 / operationsInRound
                                       / static_cast<double>(items)));
    frame();
    std::vector<Duration> times;
    const auto start = Clock::now();
    for (auto due = start; due < start + length; due = std::max(due + period, Clock::now())) {
        std::this_thread::sleep_until(due);
        times.push_back(frame());
    }
    std::ranges::sort(times);
    return {times.size(), times.at(times.size() / 2), times.at(times.size() * 99 / 100)};
}

SelfTest runSelfTest(const std::string& device)
{
    const auto opened = Device::open(device);
    auto kernel = buildKernel(opened, selfTestSource, "count");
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
