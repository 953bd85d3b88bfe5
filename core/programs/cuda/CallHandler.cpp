#include "core/programs/cuda/CallHandler.h"

#include "core/programs/cuda/Streams.h"
#include "core/programs/guest/Isolation.h"

#include <fmt/format.h>

#include <bit>
#include <cstring>

namespace leash::layer::cuda {
namespace {

using Handle = Runtime::Handle;

/// How CUDA's and HIP's descriptions of a launch all begin.
struct LaunchConfiguration {
    std::array<std::uint32_t, 3> grid;
    std::array<std::uint32_t, 5> blockAndMemory;
    Handle stream;
};

/// HIP's runtime calls its own hooked functions, and may be built on CUDA.
thread_local bool isInCall = false;

/// All that this library holds in one process. It is never destroyed.
class Layer : public Guest {
public:
    using Guest::Guest;

    /// Null if the API is to be left alone.
    Streams* streamsFor(const Call& call)
    {
        auto& [isSettled, streams] = m_apis.at(call.hooked.isHip ? 1 : 0);
        // The library was loaded for a launch, but perhaps of the other API.
        if (!isSettled.load(std::memory_order_acquire)) {
            const std::scoped_lock lock(m_mutex);
            if (call.hooked.role > Role::WaitForHost && !isSettled)
                return nullptr;
            if (!isSettled && layerSettings().apis.contains(call.hooked.isHip ? Api::Hip : Api::Cuda))
                attempt([&, &made = streams] { made.emplace(*this, call); });
            isSettled = true;
        }
        return streams ? &*streams : nullptr;
    }

private:
    std::mutex m_mutex;
    std::array<std::pair<std::atomic<bool>, std::optional<Streams>>, 2> m_apis;
};

Layer* makeLayer()
try {
    auto layerSettings = LayerSettings::ofThisProcess();
    return layerSettings ? new Layer(std::move(*layerSettings)) : nullptr;
} catch (const std::exception& error) {
    warn(fmt::format("CUDA and HIP are not on the leash: {}", error.what()));
    return nullptr;
}

/// One call, which is passed on exactly once.
class Handling {
public:
    Handling(Layer& layer, Streams& streams, const Call& call)
        : m_layer(layer)
        , m_streams(streams)
        , m_call(call)
        , m_stream(streams.handleOf(call.hooked,
                                    call.hooked.streamWord == noStream ? nullptr : handleAt(call.hooked.streamWord)))
    {
    }

    int result()
    {
        m_layer.attempt([&] { handle(); });
        send();
        return *m_result;
    }

private:
    Handle handleAt(std::size_t word) const { return std::bit_cast<Handle>(m_call.words.at(word)); }

    [[gnu::hot]] bool send()
    {
        if (!m_result)
            m_result = m_call.send();
        return m_result == 0;
    }

    [[gnu::hot]] void handle()
    {
        using Kind = Context::Kind;
        const auto& words = m_call.words;
        const auto low = [&](std::size_t word) { return words.at(word) & UINT32_MAX; };
        switch (m_call.hooked.role) {
        case Role::Launch: return launch({handleAt(0), Kind::Function, low(1) * low(2) * low(3)});
        case Role::LaunchOfHostFunction:
            return launch({handleAt(0), Kind::HostFunction, low(1) * (words[1] >> 32) * low(2)});
        case Role::ConfiguredLaunch: return launchAsConfigured(Kind::Function);
        case Role::ConfiguredLaunchOfHostFunction: return launchAsConfigured(Kind::HostFunction);
        case Role::GraphLaunch: return launch({handleAt(0), Kind::Graph});
        case Role::UnpacedLaunch:
            return m_layer.note(fmt::format("launches by {} went past the leash", m_call.hooked.name));
        case Role::BeginCapture: return beginCapture();
        case Role::EndCapture: return endCapture();
        case Role::WaitForHost: return waitForHost();
        case Role::Transfer: return transfer();
        case Role::OtherWork: return beforeCommand(false);
        case Role::AwaitStream: return await(m_streams.find(m_stream), true);
        case Role::AwaitAll: return await(m_streams.lastLaunchedOnByThisThread(), true);
        case Role::AwaitEvent: return await(m_streams.lastLaunchedOnByThisThread(), false);
        case Role::DestroyStream: beforeCommand(false); return m_streams.remove(m_stream);
        case Role::EndContext: return m_streams.endContexts([&] { return send(); });
        case Role::ReleaseContext:
            return m_streams.endContexts(
                [&] { return send() && m_streams.runtime().isPrimaryContextGone(static_cast<int>(low(0))); });
        case Role::Unload: return m_streams.forgetKernels();
        case Role::LookUp: return;
        }
    }

    [[gnu::hot]] void launch(const Stream::Launch& launch)
    {
        auto* stream = launch.function ? m_streams.forLaunch(m_stream) : nullptr;
        if (!stream || stream->context().isOfOpenClDriver())
            return;
        stream->launch(launch, [this] { return send(); });
    }

    void launchAsConfigured(Context::Kind kind)
    {
        if (const auto* configuration = static_cast<const LaunchConfiguration*>(handleAt(0))) {
            const auto [x, y, z] = configuration->grid;
            m_stream = m_streams.handleOf(m_call.hooked, configuration->stream);
            launch({handleAt(1), kind, std::uint64_t{x} * y * z});
        }
    }

    void beforeCommand(bool isSmallTransfer)
    {
        if (const auto stream = m_streams.find(m_stream))
            stream->beforeCommand(isSmallTransfer);
    }

    void beginCapture()
    {
        beforeCommand(false);
        const bool wasCapturing = m_streams.runtime().isCapturing(m_stream);
        m_streams.noteCapture(m_stream, true);
        if (!send() && !wasCapturing)
            m_streams.noteCapture(m_stream, false);
    }

    void endCapture()
    {
        constexpr int wrongThread = 908;
        send();
        m_streams.noteCapture(m_stream, m_result == wrongThread);
    }

    void waitForHost()
    {
        if (auto* stream = m_streams.forLaunch(m_stream))
            stream->beforeWaitForHost();
    }

    /// Any transfer may block, as for memory that is not pinned.
    void transfer()
    {
        beforeCommand(m_call.words[2] <= PacedQueue::mostBytesInSmallTransfer);
        await(m_streams.find(m_stream), false);
    }

    void await(const std::shared_ptr<Stream>& stream, bool empties)
    {
        if (stream)
            stream->await(empties, [this] { send(); });
    }

    Layer& m_layer;
    Streams& m_streams;
    const Call& m_call;
    Handle m_stream;
    std::optional<int> m_result;
};

} // namespace

// A framework's own code flushes ours out of the caches between two launches. So all that an untimed launch passes
// through, here and in the pacer, is marked as hot, which puts it on a few pages together and saves a third of its
// time.
[[gnu::hot]] int handleCall(const Call& call) noexcept
{
    static auto* const layer = makeLayer();
    if (!call.target) {
        if (layer)
            layer->note(
                fmt::format("the program looked up {}, whose launches would go past the leash", call.hooked.name));
        return 0;
    }
    auto* streams = layer && !isInCall && !TendedDevice::isInForkedChild() ? layer->streamsFor(call) : nullptr;
    if (!streams)
        return call.send();
    isInCall = true;
    const int result = Handling(*layer, *streams, call).result();
    isInCall = false;
    return result;
}

} // namespace leash::layer::cuda
