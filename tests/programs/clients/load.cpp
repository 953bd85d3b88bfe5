// gpuleash-load [KEY=VALUE]...: launches one kernel over and over, in a pattern that a cap has to hold. Twenty times a
// second it prints the monotonic clock in seconds and the launches so far.
//   items, rounds   the size of a costly launch; a cheap one leaves its loop at once
//   launches        on each queue
//   costs           steady; jump, drop: after `period` launches; turns: one in `period` is costly
//   by              data, or argument: what makes a launch cheap
//   wait            none, finish, read or event: after each `burst` launches, and then a `pause` in milliseconds
//   bounded         yes, or no: whether the arguments alone bound the kernel's loop
//   queues          each has a thread
//   upload          kilobytes that are written, without waiting, before each burst

#include <CL/opencl.hpp>
#include <fmt/format.h>

#include <atomic>
#include <chrono>
#include <future>
#include <map>
#include <optional>
#include <thread>
#include <utility>

namespace {

using namespace std::chrono_literals;

constexpr auto source = R"(kernel void work(global float *v, global const float *limit, uint rounds) {
    float x = 0, most = *limit;
    for (uint i = 0; i < rounds + MORE; i++) {
        x = x * x - 1.3f;
        if (x > most) break;
    }
    v[get_global_id(0)] = x;
})";

std::map<std::string, std::string> options{{"items", "16"},     {"rounds", "20000"}, {"launches", "1000000000"},
                                           {"costs", "steady"}, {"period", "50"},    {"by", "data"},
                                           {"wait", "none"},    {"burst", "1"},      {"pause", "0"},
                                           {"queues", "1"},     {"upload", "0"},     {"bounded", "yes"}};
std::atomic<unsigned long> launched;

unsigned long number(const char* key)
{
    return std::stoul(options.at(key));
}

bool isCostly(std::string_view costs, unsigned long launch, unsigned long period)
{
    if (costs == "turns")
        return launch % period == period - 1;
    return costs == "steady" || (costs == "jump") == (launch >= period);
}

cl::Device firstGpuOrOtherDevice()
{
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    for (const auto& platform : platforms) {
        if (cl_device_id device = nullptr; clGetDeviceIDs(platform(), CL_DEVICE_TYPE_GPU, 1, &device, nullptr) == 0)
            return cl::Device(device);
    }
    return cl::Device::getDefault();
}

void launchAll(const cl::Context& context, const cl::Program& program)
{
    const auto [items, rounds, launches] = std::tuple(number("items"), number("rounds"), number("launches"));
    const auto [period, burst] = std::tuple(number("period"), number("burst"));
    const auto [costs, by, wait] = std::tie(options.at("costs"), options.at("by"), options.at("wait"));
    const std::chrono::duration<double, std::milli> pause(std::stod(options.at("pause")));
    const std::vector<char> upload(number("upload") << 10);

    const cl::CommandQueue queue(context);
    std::array limits{-10.0F, 10.0F};
    const cl::Buffer low(context, CL_MEM_COPY_HOST_PTR, sizeof(float), &limits[0]);
    const cl::Buffer high(context, CL_MEM_COPY_HOST_PTR, sizeof(float), &limits[1]);
    const cl::Buffer values(context, CL_MEM_READ_WRITE, std::max(items * sizeof(float), upload.size()));
    cl::Kernel kernel(program, "work");
    kernel.setArg(0, values);

    std::optional<bool> wasCostly;
    for (unsigned long launch = 0; launch < launches; ++launch, ++launched) {
        if (const bool costly = isCostly(costs, launch, period); std::exchange(wasCostly, costly) != costly) {
            kernel.setArg(1, costly || by == "argument" ? high : low);
            kernel.setArg(2, static_cast<cl_uint>(costly || by == "data" ? rounds : 1));
        }
        if (launch % burst == 0 && !upload.empty())
            queue.enqueueWriteBuffer(values, CL_FALSE, 0, upload.size(), upload.data());
        const bool endsBurst = (launch + 1) % burst == 0;
        cl::Event event;
        queue.enqueueNDRangeKernel(kernel, cl::NullRange, items, std::min(items, 256UL), nullptr,
                                   endsBurst && wait == "event" ? &event : nullptr);
        if (!endsBurst)
            continue;
        if (event())
            event.wait();
        else if (wait == "finish")
            queue.finish();
        else if (float value = 0; wait == "read")
            queue.enqueueReadBuffer(values, CL_TRUE, 0, sizeof value, &value);
        if (pause > 0ms) {
            queue.flush();
            std::this_thread::sleep_for(pause);
        }
    }
    queue.finish();
}

void showProgress()
{
    const std::chrono::duration<double> now = std::chrono::steady_clock::now().time_since_epoch();
    fmt::print("{:.6f} {}\n", now.count(), launched.load());
    std::fflush(stdout);
}

} // namespace

int main(int argc, char** argv)
try {
    for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc))
        options.at(word.substr(0, word.find('='))) = word.substr(word.find('=') + 1);
    const cl::Context context(firstGpuOrOtherDevice());
    const cl::Program program(context, source);
    program.build(options.at("bounded") == "yes" ? "-DMORE=0" : "-DMORE=(uint)max(most-99,0.0f)");

    showProgress();
    std::vector<std::future<void>> queues;
    while (queues.size() < number("queues"))
        queues.push_back(std::async(std::launch::async, launchAll, context, program));
    for (auto& queue : queues) {
        while (queue.wait_for(50ms) != std::future_status::ready)
            showProgress();
        queue.get();
    }
    showProgress();
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
