// gpuleash-cuda-client WAY SCENARIO [NUMBER]: uses CUDA's driver or HIP's runtime, real or a stand-in, and prints what
// it has computed. The ways to find their calls are dlsym, linked, table (cuGetProcAddress), perThread, configured
// (cuLaunchKernelEx), hip and hipLinked.

#include "tests/programs/cuda/Kernel.h"

#include <fmt/format.h>

#include <array>
#include <dlfcn.h>
#include <future>
#include <link.h>
#include <map>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <utility>
#include <vector>

namespace {

using namespace std::chrono_literals;
using Handle = void*;

std::string way;
unsigned number = 0;

bool isHip()
{
    return way.starts_with("hip");
}

void* find(const std::string& cudaName, const std::string& hipName)
{
    static void* const library = dlopen(isHip() ? "libamdhip64.so.6" : "libcuda.so.1", RTLD_LAZY);
    if (way != "table" && way != "perThread")
        return dlsym(library, (isHip() ? hipName : cudaName).c_str());
    // As CUDA's runtime does, which first asks that function for itself.
    using Getter = int (*)(const char*, void**, int, std::uint64_t, int*);
    void* found = nullptr;
    reinterpret_cast<Getter>(dlsym(library, "cuGetProcAddress_v2"))("cuGetProcAddress", &found, 12000, 0, nullptr);
    const auto bare = cudaName.substr(0, cudaName.find("_v2"));
    reinterpret_cast<Getter>(found)(bare.c_str(), &found, 12000, way == "perThread" ? 2 : 0, nullptr);
    return found;
}

template <class... Arguments>
int attempt(const char* cudaName, const char* hipName, Arguments... arguments)
{
    thread_local std::map<const char*, void*> functions;
    auto*& function = functions[cudaName];
    function = function ? function : find(cudaName, hipName);
    return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

template <class... Arguments>
void call(const char* cudaName, const char* hipName, Arguments... arguments)
{
    if (const int error = attempt(cudaName, hipName, arguments...))
        throw std::runtime_error(fmt::format("{}: error {}", cudaName, error));
}

/// A device, made current for this thread, with the kernel and a result of its own.
class Worker {
public:
    explicit Worker(int device = 0)
    {
        call("cuInit", "hipInit", 0U);
        if (Handle context = nullptr; isHip()) {
            call("", "hipSetDevice", device);
        } else {
            call("cuDevicePrimaryCtxRetain", "", &context, device);
            call("cuCtxSetCurrent", "", context);
        }
        Handle module = nullptr;
        call("cuModuleLoadData", "hipModuleLoadData", &module, leash::test::kernelPtx);
        call("cuModuleGetFunction", "hipModuleGetFunction", &function, module, leash::test::kernelName);
        call("cuMemHostAlloc", "hipHostMalloc", &words, std::size_t{8}, 0U);
        words[0] = words[1] = 0;
    }

    void useNewStream() { call("cuStreamCreate", "hipStreamCreateWithFlags", &stream, 0U); }

    int tryLaunch(std::uint32_t microseconds, unsigned groups = 1, std::uint32_t* flag = nullptr)
    {
        std::array<void*, 3> arguments{static_cast<void*>(&words), &microseconds, static_cast<void*>(&flag)};
        if (way.ends_with("inked")) {
            static void* const launch =
                dlsym(dlopen("liblinked-to-stand-ins.so", RTLD_LAZY), isHip() ? "launchByHip" : "launchByCuda");
            return reinterpret_cast<int (*)(Handle, unsigned, Handle, void**)>(launch)(function, groups, stream,
                                                                                       arguments.data());
        }
        if (way != "configured")
            return attempt("cuLaunchKernel", "hipModuleLaunchKernel", function, groups, 1U, 1U, 1U, 1U, 1U, 0U, stream,
                           arguments.data(), nullptr);
        const struct {
            std::array<unsigned, 7> sizes;
            Handle stream;
            std::array<void*, 2> noAttributes;
        } configuration{{groups, 1, 1, 1, 1, 1, 0}, stream};
        return attempt("cuLaunchKernelEx", "", &configuration, function, arguments.data(), nullptr);
    }

    void launch(unsigned times, std::uint32_t microseconds)
    {
        while (times-- > 0) {
            if (const int error = tryLaunch(microseconds))
                throw std::runtime_error(fmt::format("a launch gave error {}", error));
        }
    }

    std::uint32_t result() const
    {
        call("cuStreamSynchronize", "hipStreamSynchronize", stream);
        return words[0];
    }

    Handle function = nullptr;
    Handle stream = nullptr;
    std::uint32_t* words = nullptr; // the result and a flag
};

void show(std::uint64_t value)
{
    fmt::print("{}\n", value);
    std::fflush(stdout);
}

void steady()
{
    Worker worker;
    worker.launch(200'000 / number, number);
    show(worker.result());
}

/// One launch in `number` is costly, and each is waited for.
void byTurns()
{
    Worker worker;
    for (unsigned i = 1; i <= 40 * number; ++i) {
        worker.launch(1, i % number == 0 ? 5000 : 3);
        worker.result();
    }
    show(worker.result());
}

void jump()
{
    Worker worker;
    worker.launch(2000, 3);
    worker.launch(400, 500);
    show(worker.result());
}

/// It leaves the device idle for nine tenths of the time.
void sparse()
{
    Worker worker;
    for (int i = 0; i < 3000; ++i) {
        worker.launch(1, 20);
        for (const auto end = std::chrono::steady_clock::now() + 200us; std::chrono::steady_clock::now() < end;) {}
    }
    show(worker.result());
}

/// With `number` devices.
void threads()
{
    std::vector<std::future<std::uint32_t>> results;
    for (unsigned thread = 0; thread < 4; ++thread) {
        results.push_back(std::async(std::launch::async, [thread] {
            Worker worker(static_cast<int>(thread % number));
            if (thread >= 2)
                worker.useNewStream();
            worker.launch(500, 100 + thread);
            return worker.result();
        }));
    }
    for (auto& result : results)
        show(result.get());
}

/// Captures begin with batches open and in flight on this stream and on the default one, and outlast a slice.
/// If `number` is 1, they begin by a call that has no hook.
void graphs()
{
    Worker worker;
    Worker onDefault;
    worker.useNewStream();
    for (int round = 0; round < 5; ++round) {
        onDefault.launch(300, 3);
        worker.launch(300, 10);
        call(number == 1 ? "cuStreamBeginCaptureOfTomorrow" : "cuStreamBeginCapture_v2", "hipStreamBeginCapture",
             worker.stream, 0);
        worker.launch(20, 100);
        std::this_thread::sleep_for(15ms);
        Handle graph = nullptr;
        call("cuStreamEndCapture", "hipStreamEndCapture", worker.stream, &graph);
        std::size_t nodes = 0;
        call("cuGraphGetNodes", "hipGraphGetNodes", graph, nullptr, &nodes);
        show(nodes);
        call("cuGraphInstantiateWithFlags", "hipGraphInstantiateWithFlags", &graph, graph, 0ULL);
        for (int i = 0; i < 20; ++i)
            call("cuGraphLaunch", "hipGraphLaunch", graph, worker.stream);
    }
    show(worker.result() + onDefault.result());
}

void errors()
{
    Worker worker;
    for (int i = 0; i < 200; ++i) {
        worker.launch(1, 3);
        show(worker.tryLaunch(3, 0));
    }
    show(worker.result());
}

/// A stream is held until all of its launches have been made: by a wait for a value, or if `number` is 1 by a kernel.
void heldStream()
{
    Worker worker;
    worker.useNewStream();
    for (int round = 0; round < 3; ++round) {
        worker.words[1] = 0;
        if (number == 1)
            worker.tryLaunch(1, 1, &worker.words[1]);
        else
            call("cuStreamWaitValue32_v2", "hipStreamWaitValue32", worker.stream, &worker.words[1], 1U, 0U, ~0U);
        worker.launch(number == 1 ? 1 : 50, 3000);
        worker.words[1] = 1;
        show(worker.result());
    }
}

/// Streams and a context are destroyed with work in flight, a child is forked, and more is in flight at exit.
void endings()
{
    for (int round = 0; round < 3; ++round) {
        Worker worker;
        worker.useNewStream();
        worker.launch(200, 10);
        show(worker.result());
        worker.launch(200, 10);
        call("cuStreamDestroy_v2", "hipStreamDestroy", std::exchange(worker.stream, nullptr));
        worker.launch(5, 1000);
        if (!isHip() || round == 2)
            call("cuDevicePrimaryCtxReset_v2", "hipDeviceReset", 0);
        std::this_thread::sleep_for(10ms);
    }
    if (isHip())
        return;
    Worker worker;
    worker.launch(200, 10);
    if (fork() == 0)
        std::exit(7);
    int status = 0;
    wait(&status);
    show(status);
    worker.launch(3, 1000);
}

void unpaced()
{
    Worker worker;
    attempt("cuLaunchGrid", "", worker.function, 1, 1);
    attempt("cuLaunchKernelOfTomorrow", "");
}

void endless()
{
    Worker worker;
    for (std::uint64_t count = 0;; show(++count))
        worker.launch(5, 1000);
}

/// It uses no GPU, and shows what a process can find out about its libraries.
void lookUps()
{
    // From a program this is the first library that has one, whichever that is, and from the preload it would not be.
    show(dlsym(RTLD_NEXT, "dlsym") == dlsym(RTLD_DEFAULT, "dlsym"));
    for (void* handle :
         {static_cast<void*>(RTLD_DEFAULT), dlopen(nullptr, RTLD_LAZY), dlopen("libm.so.6", RTLD_LAZY)}) {
        for (const auto* name : {"cuLaunchKernel", "hipLaunchKernel", "cuserid", "cudnnCreate"})
            show((dlsym(handle, name) ? 10 : 0) + (dlerror() ? 1 : 0));
    }
    show(dl_iterate_phdr([](dl_phdr_info* library, std::size_t,
                            void*) { return std::string_view(library->dlpi_name).ends_with("-cuda.so") ? 1 : 0; },
                         nullptr));
}

} // namespace

int main(int argc, char** argv)
try {
    const std::vector<std::string> words(argv, argv + argc);
    const std::map<std::string, void (*)()> scenarios{
        {"steady", steady},   {"byTurns", byTurns}, {"jump", jump},       {"sparse", sparse},
        {"threads", threads}, {"graphs", graphs},   {"errors", errors},   {"heldStream", heldStream},
        {"endings", endings}, {"unpaced", unpaced}, {"endless", endless}, {"lookUps", lookUps}};
    way = words.at(1);
    number = argc > 3 ? std::stoul(words[3]) : 0;
    scenarios.at(words.at(2))();
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
