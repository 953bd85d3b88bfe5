#include "tests/bench/Neighbour.h"

#include "tests/bench/Bench.h"

#include <fmt/format.h>

#include <cmath>
#include <thread>

namespace leash::bench {
namespace {

constexpr Duration framePeriod = 16667us;
constexpr auto shader = R"(kernel void shade(global float *v, uint rounds) {
    float x = 1.0f + get_global_id(0) % 2;
    for (uint i = 0; i < rounds; i++) x = sin(x);
    v[get_global_id(0)] = x;
})";

} // namespace

Neighbour::Neighbour(const DeviceInfo& info)
    : m_device(Device::open(std::to_string(info.index)))
    , m_items(info.computeUnits * 2048)
    , m_buffer(m_device.context, CL_MEM_READ_WRITE, m_items * sizeof(float))
    , m_kernel(cl::Program(m_device.context, shader, true), "shade")
{
    m_kernel.setArg(0, m_buffer);
    // In small steps and for a while, so that neither an outlier nor a clock that is still rising decides.
    for (int attempt = 0; attempt < 400; ++attempt) {
        const auto event = send(1);
        event.wait();
        const Duration took(event.getProfilingInfo<CL_PROFILING_COMMAND_END>()
                            - event.getProfilingInfo<CL_PROFILING_COMMAND_START>());
        m_roundsPerMillisecond *= std::pow(std::min(4.0, 1 / toMilliseconds(took)), 0.1);
    }
}

std::vector<Span> Neighbour::draw(std::size_t frames)
{
    std::vector<Span> spans;
    for (auto due = Clock::now(); spans.size() < frames; due = std::max(due + framePeriod, Clock::now())) {
        std::this_thread::sleep_until(due);
        const auto start = Clock::now();
        for (int pass = 0; pass < 4; ++pass)
            send(1).wait();
        spans.push_back({start, Clock::now()});
    }
    return spans;
}

void Neighbour::idle(std::size_t frames)
{
    for (auto due = Clock::now(); frames-- > 0; due += framePeriod) {
        std::this_thread::sleep_until(due);
        send(0.2).wait();
    }
}

cl::Event Neighbour::send(double milliseconds)
{
    cl::Event event;
    m_kernel.setArg(1, static_cast<cl_uint>(std::max(1.0, m_roundsPerMillisecond * milliseconds)));
    m_device.queue.enqueueNDRangeKernel(m_kernel, cl::NullRange, m_items, 256, nullptr, &event);
    return event;
}

Duration frameQuantile(const std::vector<Span>& frames, double fraction)
{
    std::vector<Duration> times;
    for (const auto& frame : frames)
        times.push_back(frame.length());
    return quantileOf(times, fraction);
}

void measureNeighbour(Bench& bench)
{
    Neighbour neighbour(bench.device());
    const auto alone = frameQuantile(neighbour.draw(300), 0.99);
    fmt::print("\nA neighbour's frame time beside the sine chain: p99 of 300 frames\n{:28} {:6.2f} ms\n", "alone",
               toMilliseconds(alone));
    const auto show = [&](std::string_view label) {
        const auto beside = frameQuantile(neighbour.draw(300), 0.99);
        fmt::print("{:28} {:6.2f} ms, {:.2f} times alone\n", label, toMilliseconds(beside),
                   toSeconds(beside) / toSeconds(alone));
        Bench::stopAll();
    };
    bench.start("sine-chain", {"--set", "launches=1000", "--protection", "whole", "--force"});
    show("uncut");
    bench.startLongChain({"--cap", "25", "--slice", "1ms"});
    show("cap 25, 1 ms slice");
}

} // namespace leash::bench
