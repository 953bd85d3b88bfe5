#pragma once

#include <CL/opencl.hpp>
#include <fmt/format.h>

#include <functional>
#include <map>
#include <numeric>

/// What the scenarios of gpuleash-client share.
namespace client {

inline const std::string mixSource = R"(kernel void mix_in(global uint *v, uint rounds) {
    uint h = v[get_global_id(0)];
    for (uint i = 0; i < rounds; i++) h = h * 1664525u + (h >> 13) + i;
    v[get_global_id(0)] = h;
}
kernel void bump(global uint *v) { v[get_global_id(0)] += 1; }
kernel void endless(global uint *v) { uint h = 1; while (h != v[0]) h = h * 5 + 2 | 1; v[1] = h; })";

constexpr std::size_t items = 64;

/// Too many for a launch to pass as short before it has been measured.
constexpr cl_uint manyRounds = 600;

struct Client {
    explicit Client(const cl::Device& chosen = cl::Device::getDefault(), cl_command_queue_properties flags = 0)
        : device(chosen)
        , context(device)
        , queue(context, device, flags)
    {
    }

    cl::Program build(const std::string& source = mixSource, const char* options = "") const
    {
        cl::Program program(context, source);
        program.build(options);
        return program;
    }

    cl::Buffer iota(std::size_t count = items) const
    {
        std::vector<cl_uint> values(count);
        std::iota(values.begin(), values.end(), 0);
        return {context, CL_MEM_COPY_HOST_PTR, count * sizeof(cl_uint), values.data()};
    }

    template <class... Arguments>
    cl::Event launch(cl::Kernel kernel, const std::vector<cl::Event>& waits, const Arguments&... arguments) const
    {
        cl_uint position = 0;
        (kernel.setArg(position++, arguments), ...);
        cl::Event event;
        queue.enqueueNDRangeKernel(kernel, cl::NullRange, items, 16, &waits, &event);
        return event;
    }

    std::uint64_t digest(const cl::Buffer& buffer, const std::vector<cl::Event>& waits = {}) const
    {
        std::string bytes(buffer.getInfo<CL_MEM_SIZE>(), '\0');
        queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes.size(), bytes.data(), &waits);
        return std::hash<std::string>{}(bytes);
    }

    std::uint64_t mixed(const cl::Program& program) const
    {
        const auto buffer = iota();
        return digest(buffer, {launch({program, "mix_in"}, {}, buffer, manyRounds)});
    }

    cl::Device device;
    cl::Context context;
    cl::CommandQueue queue;
};

template <class... Values>
void show(std::string_view label, const Values&... values)
{
    fmt::print("{}:", label);
    (fmt::print(" {}", values), ...);
    fmt::print("\n");
    std::fflush(stdout);
}

inline cl_int statusOf(const cl::Event& event)
{
    return event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
}

using Scenarios = std::map<std::string, std::function<void()>>;

/// Those that strain the holding back of launches.
Scenarios strains();

} // namespace client
