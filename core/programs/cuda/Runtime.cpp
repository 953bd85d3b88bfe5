#include "core/programs/cuda/Runtime.h"

#include "core/base/Text.h"

#include <fmt/format.h>

#include <cxxabi.h>
#include <dlfcn.h>

namespace leash::layer::cuda {
namespace {

constexpr int notReady = 600;

/// One of the library's functions, of whatever type it is wanted as. It may be null.
struct Symbol {
    void* address;

    template <class Result, class... Arguments>
    using Pointer = Result (*)(Arguments...);

    template <class Result, class... Arguments>
    operator Pointer<Result, Arguments...>() const
    {
        return reinterpret_cast<Pointer<Result, Arguments...>>(address);
    }

    /// Whether it is there, and succeeds.
    template <class... Arguments>
    bool operator()(Arguments... arguments) const
    {
        return address && reinterpret_cast<Pointer<int, Arguments...>>(address)(arguments...) == 0;
    }
};

Symbol symbolIn(void* library, const char* name)
{
    const Symbol symbol{dlsym(library, name)};
    // The program may ask for its own last error.
    dlerror();
    return symbol;
}

Symbol requiredIn(void* library, const char* name)
{
    const auto symbol = symbolIn(library, name);
    if (!symbol.address)
        throw std::runtime_error(fmt::format("the driver has no {}", name));
    return symbol;
}

// Null would be no context.
constexpr std::uintptr_t firstHipContext = 1;

Runtime::Handle contextOfHipDevice(int device)
{
    return reinterpret_cast<Runtime::Handle>(firstHipContext + device); // NOLINT(performance-no-int-to-ptr)
}

int hipDeviceOf(Runtime::Handle context)
{
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(context) - firstHipContext);
}

} // namespace

Runtime::Visit::Visit(const Runtime& runtime, Handle context)
    : m_runtime(runtime)
    , m_context(context)
    , m_before(runtime.currentContext())
{
    if (m_before != m_context)
        runtime.setContext(m_context);
    if (runtime.m_exchangeCaptureMode)
        runtime.m_exchangeCaptureMode(&m_captureMode);
}

Runtime::Visit::~Visit()
{
    if (m_runtime.m_exchangeCaptureMode)
        m_runtime.m_exchangeCaptureMode(&m_captureMode);
    if (m_before != m_context)
        m_runtime.setContext(m_before);
}

Runtime::Runtime(Api api, void* library)
    : m_api(api)
    , m_library(library)
{
    const bool isHip = api == Api::Hip;
    m_getContext = isHip ? Symbol{} : requiredIn(library, "cuCtxGetCurrent");
    m_setContext = isHip ? Symbol{} : requiredIn(library, "cuCtxSetCurrent");
    m_getDevice = requiredIn(library, isHip ? "hipGetDevice" : "cuCtxGetDevice");
    m_setDevice = isHip ? requiredIn(library, "hipSetDevice") : Symbol{};
    m_isCapturing = requiredIn(library, isHip ? "hipStreamIsCapturing" : "cuStreamIsCapturing");
    m_exchangeCaptureMode =
        symbolIn(library, isHip ? "hipThreadExchangeStreamCaptureMode" : "cuThreadExchangeStreamCaptureMode");
    m_createEvent = requiredIn(library, isHip ? "hipEventCreateWithFlags" : "cuEventCreate");
    m_recordEvent = requiredIn(library, isHip ? "hipEventRecord" : "cuEventRecord");
    m_queryEvent = requiredIn(library, isHip ? "hipEventQuery" : "cuEventQuery");
    m_elapsedTime = requiredIn(library, isHip ? "hipEventElapsedTime" : "cuEventElapsedTime");
}

std::vector<DeviceInfo> Runtime::listDevices() const
{
    const bool isHip = m_api == Api::Hip;
    int count = 0;
    if (symbolIn(m_library, isHip ? "hipInit" : "cuInit")(0U))
        symbolIn(m_library, isHip ? "hipGetDeviceCount" : "cuDeviceGetCount")(&count);
    std::vector<DeviceInfo> devices;
    for (int device = 0; device < count; ++device)
        devices.push_back(infoOf(device));
    return devices;
}

[[gnu::hot]] Runtime::Handle Runtime::currentContext() const
{
    Handle context = nullptr;
    if (m_api == Api::Cuda)
        m_getContext(&context);
    else if (int device = 0; m_getDevice(&device) == 0)
        context = contextOfHipDevice(device);
    return context;
}

void Runtime::setContext(Handle context) const
{
    if (m_api == Api::Cuda)
        m_setContext(context);
    else if (context)
        m_setDevice(hipDeviceOf(context));
}

Runtime::Handle Runtime::contextOf(Handle stream) const
{
    Handle context = currentContext();
    if (m_api == Api::Cuda)
        symbolIn(m_library, "cuStreamGetCtx")(stream, &context);
    else if (int (*deviceOfStream)(Handle) = symbolIn(m_library, "hipGetStreamDeviceId"))
        context = contextOfHipDevice(deviceOfStream(stream));
    return context;
}

DeviceInfo Runtime::deviceOf(Handle context) const
{
    const Visit visit(*this, context);
    int device = 0;
    m_getDevice(&device);
    return infoOf(device);
}

DeviceInfo Runtime::infoOf(int device) const
{
    const bool isHip = m_api == Api::Hip;
    DeviceInfo info{.platform = std::string(nameOf(m_api)), .type = DeviceType::Gpu, .apis = {m_api}};
    std::array<char, 256> text{};
    const int room = text.size() - 1;
    if (symbolIn(m_library, isHip ? "hipDeviceGetName" : "cuDeviceGetName")(text.data(), room, device))
        info.name = text.data();
    if (symbolIn(m_library, isHip ? "hipDeviceGetPCIBusId" : "cuDeviceGetPCIBusId")(text.data(), room, device))
        info.pci = lowercase(text.data());
    symbolIn(m_library, isHip ? "hipDeviceTotalMem" : "cuDeviceTotalMem_v2")(&info.memoryBytes, device);
    return info;
}

bool Runtime::isPrimaryContextGone(int device) const
{
    unsigned flags = 0;
    int isActive = 0;
    symbolIn(m_library, "cuDevicePrimaryCtxGetState")(device, &flags, &isActive);
    return isActive == 0;
}

bool Runtime::isCapturing(Handle stream) const
{
    int status = 0;
    return m_isCapturing(stream, &status) != 0 || status != 0;
}

std::string Runtime::nameOfKernel(Handle function, bool isHostFunction) const
{
    const char* name = nullptr;
    if (m_api == Api::Cuda) {
        // A launch takes either of two kinds of handle.
        if (!symbolIn(m_library, "cuFuncGetName")(&name, function))
            symbolIn(m_library, "cuKernelGetName")(&name, function);
    } else if (const char* (*ask)(Handle, Handle) =
                   symbolIn(m_library, isHostFunction ? "hipKernelNameRefByPtr" : "hipKernelNameRef")) {
        name = ask(function, nullptr);
    }
    if (!name)
        return "unnamed";
    constexpr std::size_t mostCharacters = 500;
    const std::unique_ptr<char, void (*)(void*)> readable(
        std::string_view(name).starts_with("_Z") ? abi::__cxa_demangle(name, nullptr, nullptr, nullptr) : nullptr,
        std::free);
    return std::string(readable ? readable.get() : name).substr(0, mostCharacters);
}

Runtime::Handle Runtime::createEvent() const
{
    Handle event = nullptr;
    return m_createEvent(&event, 0) == 0 ? event : nullptr;
}

void Runtime::destroyHipEvent(Handle event) const
{
    symbolIn(m_library, "hipEventDestroy")(event);
}

bool Runtime::record(Handle event, Handle stream) const
{
    return m_recordEvent(event, stream) == 0;
}

std::optional<bool> Runtime::hasEnded(Handle event) const
{
    const int result = m_queryEvent(event);
    return result == 0 || result == notReady ? std::optional(result == 0) : std::nullopt;
}

std::optional<Duration> Runtime::timeBetween(Handle earlier, Handle later) const
{
    float milliseconds = 0;
    return m_elapsedTime(&milliseconds, earlier, later) == 0 ? std::optional(fromSeconds(milliseconds / 1000.0))
                                                             : std::nullopt;
}

} // namespace leash::layer::cuda
