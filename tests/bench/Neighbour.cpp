#include "core/opencl/Device.h"
#include "tests/bench/Bench.h"

#include <fmt/format.h>

#include <cmath>
#include <thread>

namespace leash::bench {
namespace {

/// Stands for a game or a compositor: 60 frames a second, each four dependent kernels of 1 ms that fill the device.
class Neighbour {
public:
    explicit Neighbour(const DeviceInfo& info)
        : m_device(Device::open(std::to_string(info.index)))
        , m_items(info.computeUnits * 2048)
        , m_buffer(m_device.context, CL_MEM_READ_WRITE, m_items * sizeof(float))
        , m_kernel(cl::Program(m_device.context, R"(kernel void shade(global float *v, uint rounds) {
              float x = 1.0f + get_global_id(0) % 2;
              for (uint i = 0; i < rounds; i++) x = sin(x);
              v[get_global_id(0)] = x;
          })",
                               true),
                   "shade")
    {
        m_kernel.setArg(0, m_buffer);
        // In small steps and for a while, so that neither an outlier nor a clock that is still rising decides.
        double rounds = 10;
        for (int attempt = 0; attempt < 400; ++attempt) {
            m_kernel.setArg(1, static_cast<cl_uint>(rounds));
            const auto event = send();
            event.wait();
            const Duration took(event.getProfilingInfo<CL_PROFILING_COMMAND_END>()
                                - event.getProfilingInfo<CL_PROFILING_COMMAND_START>());
            rounds = std::max(1.0, rounds * std::pow(std::min(4.0, 1 / toMilliseconds(took)), 0.1));
        }
    }

    Duration frameP99()
    {
        std::vector<Duration> frames;
        auto due = Clock::now();
        while (frames.size() < 300) {
            due = std::max(due + 16667us, Clock::now());
            std::this_thread::sleep_until(due);
            const auto start = Clock::now();
            for (int pass = 0; pass < 4; ++pass)
                send().wait();
            frames.push_back(Clock::now() - start);
        }
        return quantileOf(frames, 0.99);
    }

private:
    cl::Event send() const
    {
        cl::Event event;
        m_device.queue.enqueueNDRangeKernel(m_kernel, cl::NullRange, m_items, 256, nullptr, &event);
        return event;
    }

    Device m_device;
    std::size_t m_items;
    cl::Buffer m_buffer;
    cl::Kernel m_kernel;
};

} // namespace

void measureNeighbour(Bench& bench)
{
    Neighbour neighbour(bench.device());
    const auto alone = neighbour.frameP99();
    fmt::print("\nA neighbour's frame time beside the sine chain: p99 of 300 frames\n{:28} {:6.2f} ms\n", "alone",
               toMilliseconds(alone));
    const auto show = [&](std::string_view label) {
        const auto beside = neighbour.frameP99();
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
