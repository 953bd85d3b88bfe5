#include "tests/bench/Neighbour.h"

#include "tests/bench/Chains.h"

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
    return drawWhile([&](std::size_t drawn) { return drawn < frames; });
}

std::vector<Span> Neighbour::drawWhile(const std::function<bool(std::size_t)>& wantsMore)
{
    std::vector<Span> spans;
    for (auto due = Clock::now(); wantsMore(spans.size()); due = std::max(due + framePeriod, Clock::now())) {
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
    constexpr std::size_t frames = 300;
    const Chains chains(bench);
    Neighbour neighbour(bench.device());
    const auto alone = frameQuantile(neighbour.draw(frames), 0.99);
    fmt::print("\nA neighbour's frame time beside the sine chain: p99 of {} frames\n"
               "slice,cap,job's speed,frame ms,times alone\nalone,,0,{:.2f},1\n",
               frames, toMilliseconds(alone));
    const auto show = [&](std::string_view series, const std::string& cap, const Words& options) {
        chains.start(Words{"--cap", cap} + options);
        // `auto` has to notice it first.
        neighbour.draw(15);
        Duration beside{};
        const double speed = chains.speedDuring([&] { beside = frameQuantile(neighbour.draw(frames), 0.99); });
        fmt::print("{},{},{:.2f},{:.2f},{:.2f}\n", series, cap, speed, toMilliseconds(beside),
                   toSeconds(beside) / toSeconds(alone));
        std::fflush(stdout);
        Bench::stopAll();
    };
    for (const auto* cap : {"25", "50", "off"}) {
        // Progress moves a launch at a time, so those are a fifth as long as usual.
        show("uncut", cap, {"--protection", "whole", "--force", "--set", "rounds=80000", "--set", "launches=5000"});
        for (const auto* slice : {"2ms", "1ms", "500us"})
            show(slice, cap, {"--slice", slice});
    }
    show("auto", "auto", {});
}

} // namespace leash::bench
