// A stand-in for libcuda.so.1, with two devices. Its one kernel takes (result, microseconds, flag): it stirs the
// result, and keeps its stream busy for that long once the flag, if there is one, is set. No thread runs it; times are
// worked out. Each kernel's start and end go to the file that WITNESS_LOG names. It is as strict about stream capture
// as the real driver, and aborts on the use of what has been destroyed.

#include <array>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <deque>
#include <dlfcn.h>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr int invalidValue = 1;
constexpr int invalidHandle = 400;
constexpr int notReady = 600;
constexpr int unsupportedInCapture = 900;
constexpr int captureInvalidated = 901;
constexpr int implicitDependency = 906;
constexpr int relaxedMode = 2;

struct Context {
    int device = 0;
    int generation = 0;
};

struct Event {
    Context* context;
    int generation;
    std::optional<Clock::time_point> time{};
};

struct Command {
    std::uint32_t* result = nullptr; // of a kernel
    std::uint32_t microseconds = 0;
    const volatile std::uint32_t* flag = nullptr;
    Event* event = nullptr;
};
using Graph = std::vector<Command>;

struct Stream {
    Context* context = nullptr;
    Clock::time_point freeAt{};
    std::deque<Command> blocked{};
    Graph* capture = nullptr;
    bool isInvalidated = false;
};

std::recursive_mutex mutex;
std::array<Context, 2> contexts{{{0}, {1}}};
std::set<Stream*> streams;
thread_local Context* current = nullptr;
thread_local int captureMode = 0;

Stream* newStream()
{
    const std::scoped_lock lock(mutex);
    return *streams.insert(new Stream{current}).first;
}

Stream& streamOf(void* handle)
{
    static std::map<Context*, Stream*> legacy;
    thread_local std::map<Context*, Stream*> own;
    const std::scoped_lock lock(mutex);
    const auto number = reinterpret_cast<std::uintptr_t>(handle);
    if (number > 2 && !streams.contains(static_cast<Stream*>(handle)))
        std::abort();
    if (number > 2)
        return *static_cast<Stream*>(handle);
    auto*& stream = (number == 2 ? own : legacy)[current];
    return *(stream = stream ? stream : newStream());
}

void* ownIfNull(void* handle)
{
    return handle ? handle : reinterpret_cast<void*>(2); // NOLINT(performance-no-int-to-ptr)
}

void advance()
{
    static auto* const log = std::fopen(std::getenv("WITNESS_LOG") ? std::getenv("WITNESS_LOG") : "/dev/null", "a");
    for (auto* stream : streams) {
        for (auto& queue = stream->blocked; !queue.empty() && (!queue.front().flag || *queue.front().flag);
             queue.pop_front()) {
            const auto& [result, microseconds, flag, event] = queue.front();
            const auto start = std::max(stream->freeAt, Clock::now());
            stream->freeAt = start + microseconds * 1us;
            if (event)
                event->time = start;
            if (!result)
                continue;
            *result = *result * 31 + microseconds;
            std::fprintf(log, "%ld %ld\n", start.time_since_epoch() / 1ns, stream->freeAt.time_since_epoch() / 1ns);
        }
    }
}

/// Returns whether there was one.
bool invalidateCaptures()
{
    bool isAny = false;
    for (auto* stream : streams)
        isAny |= stream->isInvalidated = stream->capture != nullptr;
    return isAny;
}

bool isLegacy(void* handle)
{
    return reinterpret_cast<std::uintptr_t>(handle) < 2;
}

int enqueue(void* handle, const Command& command)
{
    const std::scoped_lock lock(mutex);
    if (isLegacy(handle) && invalidateCaptures())
        return implicitDependency;
    if (auto& stream = streamOf(handle); stream.capture)
        stream.capture->push_back(command);
    else
        stream.blocked.push_back(command);
    advance();
    return 0;
}

Event& eventOf(void* handle)
{
    auto& event = *static_cast<Event*>(handle);
    if (event.generation != event.context->generation)
        std::abort();
    return event;
}

int awaitStream(const Stream& stream)
{
    for (;; std::this_thread::sleep_for(20us)) {
        const std::scoped_lock lock(mutex);
        advance();
        if (stream.blocked.empty() && Clock::now() >= stream.freeAt)
            return 0;
    }
}

int launch(void* function, unsigned groups, void* stream, void** arguments)
{
    if (!function || groups == 0)
        return function ? invalidValue : invalidHandle;
    return enqueue(stream,
                   {*static_cast<std::uint32_t**>(arguments[0]), *static_cast<std::uint32_t*>(arguments[1]),
                    *static_cast<std::uint32_t**>(arguments[2])});
}

struct Configuration {
    std::array<unsigned, 7> sizes;
    void* stream;
};

/// For a call whose one result is this.
template <class Result>
int give(Result* result, std::type_identity_t<Result> value)
{
    *result = value;
    return 0;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int cuInit(unsigned /*flags*/)
{
    return 0;
}
int cuDeviceGetCount(int* count)
{
    return give(count, contexts.size());
}
int cuDeviceGetName(char* name, int room, int device)
{
    return std::snprintf(name, room, "Stand-in %d", device) < 0;
}
int cuDeviceGetPCIBusId(char* name, int room, int device)
{
    return std::snprintf(name, room, "FFFF:0%d:1F.0", device) < 0;
}
int cuDevicePrimaryCtxRetain(Context** context, int device)
{
    return give(context, &contexts.at(device));
}
int cuCtxSetCurrent(Context* context)
{
    return give(&current, context);
}
int cuCtxGetCurrent(Context** context)
{
    return give(context, current);
}
int cuCtxGetDevice(int* device)
{
    return give(device, current->device);
}

int cuDevicePrimaryCtxReset_v2(int device)
{
    const std::scoped_lock lock(mutex);
    ++contexts.at(device).generation;
    return 0;
}

int cuModuleLoadData(const void** module, const void* image)
{
    return give(module, image);
}
int cuModuleGetFunction(const void** function, void* /*module*/, const char* name)
{
    return give(function, name);
}
int cuFuncGetName(const char** name, const char* function)
{
    return give(name, function);
}
int cuMemHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/)
{
    return give(memory, std::calloc(1, bytes));
}

int cuStreamCreate(Stream** stream, unsigned /*flags*/)
{
    return give(stream, newStream());
}
int cuStreamGetCtx(void* stream, Context** context)
{
    return give(context, streamOf(stream).context);
}
int cuStreamSynchronize(void* stream)
{
    return awaitStream(streamOf(stream));
}
int cuStreamSynchronize_ptsz(void* stream)
{
    return awaitStream(streamOf(ownIfNull(stream)));
}
int cuStreamWaitValue32_v2(void* stream, std::uint32_t* flag, std::uint32_t /*value*/, unsigned /*flags*/)
{
    return enqueue(stream, {.flag = flag});
}

int cuStreamDestroy_v2(Stream* stream)
{
    const std::scoped_lock lock(mutex);
    streams.erase(stream);
    return 0;
}

int cuLaunchKernel(void* function, unsigned groups, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                   void* stream, void** arguments, void**)
{
    return launch(function, groups, stream, arguments);
}

int cuLaunchKernel_ptsz(void* function, unsigned groups, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                        void* stream, void** arguments, void**)
{
    return launch(function, groups, ownIfNull(stream), arguments);
}

int cuLaunchKernelEx(const Configuration* configuration, void* function, void** arguments, void**)
{
    return launch(function, configuration->sizes[0], configuration->stream, arguments);
}

int cuLaunchGrid(void*, int, int)
{
    return 0;
}
int cuLaunchKernelOfTomorrow()
{
    return 0;
}

int cuEventCreate(Event** event, unsigned /*flags*/)
{
    return give(event, new Event{current, current->generation});
}

/// It may still be in a stream, so its memory stays.
int cuEventDestroy_v2(void* event)
{
    const std::scoped_lock lock(mutex);
    eventOf(event).generation = -1;
    return 0;
}

int cuEventRecord(void* event, void* stream)
{
    const std::scoped_lock lock(mutex);
    if (eventOf(event).context != streamOf(stream).context)
        return invalidHandle;
    eventOf(event).time.reset();
    return enqueue(stream, {.event = &eventOf(event)});
}

int cuEventQuery(void* event)
{
    const std::scoped_lock lock(mutex);
    if (captureMode != relaxedMode && invalidateCaptures())
        return unsupportedInCapture;
    advance();
    return eventOf(event).time.value_or(Clock::time_point::max()) <= Clock::now() ? 0 : notReady;
}

int cuEventElapsedTime(float* milliseconds, void* start, void* end)
{
    const std::scoped_lock lock(mutex);
    return give(
        milliseconds,
        std::chrono::duration<float, std::milli>(eventOf(end).time.value() - eventOf(start).time.value()).count());
}

int cuThreadExchangeStreamCaptureMode(int* mode)
{
    return give(mode, std::exchange(captureMode, *mode));
}

int cuStreamIsCapturing(void* stream, int* status)
{
    const std::scoped_lock lock(mutex);
    for (const auto* other : streams) {
        if (other->capture && isLegacy(stream))
            return implicitDependency;
    }
    return give(status, streamOf(stream).capture != nullptr);
}

int cuStreamBeginCapture_v2(void* stream, int /*mode*/)
{
    const std::scoped_lock lock(mutex);
    return give(&streamOf(stream).capture, new Graph);
}

int cuStreamBeginCaptureOfTomorrow(void* stream, int mode)
{
    return cuStreamBeginCapture_v2(stream, mode);
}

int cuStreamEndCapture(void* stream, Graph** graph)
{
    const std::scoped_lock lock(mutex);
    *graph = std::exchange(streamOf(stream).capture, nullptr);
    return std::exchange(streamOf(stream).isInvalidated, false) ? captureInvalidated : 0;
}

int cuGraphGetNodes(Graph* graph, void** /*nodes*/, std::size_t* count)
{
    return give(count, graph->size());
}
int cuGraphInstantiateWithFlags(Graph** runnable, Graph* graph, unsigned long long /*flags*/)
{
    return give(runnable, graph);
}

int cuGraphLaunch(Graph* graph, void* stream)
{
    for (const auto& command : *graph)
        enqueue(stream, command);
    return 0;
}

int cuGetProcAddress_v2(const char* name, void** found, int /*version*/, std::uint64_t flags, int* /*status*/)
{
    // Its own addresses, past any hook on dlsym.
    const auto lookUp = reinterpret_cast<void* (*)(void*, const char*)>(dlvsym(RTLD_DEFAULT, "dlsym", "GLIBC_2.34"));
    void* self = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    *found = nullptr;
    for (const auto* suffix : {flags == 2 ? "_ptsz" : "_v2", "_v2", ""})
        *found = *found ? *found : lookUp(self, (std::string(name) + suffix).c_str());
    return 0;
}
}
// NOLINTEND(readability-identifier-naming)
