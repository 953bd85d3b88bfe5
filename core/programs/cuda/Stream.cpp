#include "core/programs/cuda/Stream.h"

namespace leash::layer::cuda {
namespace {

thread_local const Stream* openedStream = nullptr;

/// These two are by an NVIDIA card's own load figure: what an event adds to the launch beside it, and the least that
/// a launch keeps the card busy for.
constexpr Duration costOfEvent = 1us;
constexpr Duration shortestLaunch = 1700ns;

/// A call that takes longer than this to launch may have had its kernel running meanwhile.
constexpr Duration longestCall = 30us;

bool launchesBlock()
{
    static const bool isSet = std::ranges::any_of(
        std::array{"CUDA_LAUNCH_BLOCKING", "HIP_LAUNCH_BLOCKING", "AMD_SERIALIZE_KERNEL"}, [](const char* name) {
            const char* value = std::getenv(name);
            return value && std::string_view(value) != "0";
        });
    return isSet;
}

} // namespace

class Stream::Opening {
public:
    explicit Opening(const Stream& stream) { openedStream = &stream; }
    Opening(const Opening&) = delete;
    Opening& operator=(const Opening&) = delete;
    ~Opening() { openedStream = nullptr; }
};

/// Two events with a launch between them, or one that is a mark.
class Stream::EventStamp : public Stamp {
public:
    /// It records the first event.
    explicit EventStamp(Stream& stream)
        : m_context(stream.m_context)
        , m_timeline(stream.m_timeline)
        , m_wasBehindAnother(stream.m_newest && m_context->stateOf(stream.m_newest) == State::Pending)
        , m_begun(Clock::now())
        , m_start(m_context->record(stream.m_handle))
        , m_end(m_start)
        , m_call{Clock::now(), Clock::now()}
    {
        stream.m_newest = m_start;
    }

    bool isRecorded() const { return m_start && m_end; }
    Instant begun() const { return m_begun; }

    void endLaunch(Stream& stream, Context::Kernel& kernel)
    {
        m_call.end = Clock::now();
        stream.m_newest = m_end = m_context->record(stream.m_handle);
        m_counts = &kernel.counts;
        // A kernel's first launch loads it.
        m_mostIdle = launchesBlock() ? 0ns : kernel.hasRun ? std::min(m_call.length(), longestCall) : m_call.length();
    }

    State state() const override
    {
        if (m_profile)
            return State::Ended;
        if (const auto reached = m_context->stateOf(m_end); reached != State::Ended)
            return reached;
        const auto sinceLast = m_context->timeBetween(m_timeline->lastEvent ? m_timeline->lastEvent : m_start, m_start);
        const auto length = m_context->timeBetween(m_start, m_end);
        if (!sinceLast || !length)
            return m_context->isWatchable() ? State::Void : State::Pending;
        place(*sinceLast, *length);
        return State::Ended;
    }

    std::optional<DispatchTimer::Profile> profile() const override { return m_profile; }

    void learn(Duration took) override { m_counts->addTime(took); }

private:
    void place(Duration sinceLast, Duration length) const
    {
        auto& [lastEvent, lastTime, offset] = *m_timeline;
        const auto previousEnd = lastTime;
        const auto first = previousEnd + std::max(sinceLast, 0ns);
        lastTime = first + length;
        lastEvent = m_end;
        offset.noteStart(m_begun, first);

        // On an idle stream the first event passes at once, and the device then waits for the host to launch.
        const auto late = std::max(first - offset.onDevice(m_call.start), 0ns);
        const auto idle = std::max(m_wasBehindAnother ? 0ns : m_mostIdle - late, costOfEvent);
        const auto start = first + std::clamp(length - shortestLaunch, 0ns, idle);
        m_profile = {std::min(offset.onDevice(m_call.end), m_wasBehindAnother ? previousEnd : start), start, lastTime};
    }

    std::shared_ptr<Context> m_context;
    std::shared_ptr<Timeline> m_timeline;
    bool m_wasBehindAnother;
    Instant m_begun;
    Context::Event m_start;
    Context::Event m_end;
    Span m_call; // of the program's launch
    Duration m_mostIdle{};
    KernelCounts::Counts* m_counts = nullptr;
    mutable std::optional<DispatchTimer::Profile> m_profile;
};

Stream::Stream(std::shared_ptr<Context> context, Context::Handle handle)
    : PacedQueue(true)
    , m_context(std::move(context))
    , m_handle(handle)
{
}

[[gnu::hot]] const std::shared_ptr<Context::Kernel>& Stream::kernelOf(const Launch& launch)
{
    auto& [function, kernel] = m_recentKernels[std::hash<Context::Handle>()(launch.function) % m_recentKernels.size()];
    if (function != launch.function || kernel->isForgotten) {
        kernel = m_context->kernelOf(launch.function, launch.kind);
        function = launch.function;
    }
    return kernel;
}

[[gnu::hot]] void Stream::launch(const Launch& launch, const std::function<bool()>& send)
{
    constexpr Duration guessPerGroup = 100ns;
    constexpr std::uint64_t mostTold = 1ULL << 32;
    const Opening opening(*this);
    std::unique_lock ordered(order);
    const auto& recent = kernelOf(launch);
    auto& kernel = *recent;
    const UncutLaunch uncut{.price = kernel.price,
                            .worstCase = guessPerGroup * std::min(launch.size, mostTold),
                            .kernel = kernel.name,
                            .isWorstCaseGuessed = true};
    auto& device = m_context->device();
    auto place = device.pacer().join(*this, uncut);
    const auto keptWhileWaiting = place ? nullptr : recent;
    if (!place) {
        ordered.unlock();
        if (m_context->isWatchable())
            device.pacer().awaitRoom(*this, Backlog::Deep);
        auto turn = device.pacer().awaitTicket(*this, uncut);
        ordered.lock();
        place = device.pacer().begin(*this, uncut, std::move(turn));
        device.wake();
    }
    if (!(place->isTimed ? sendTimed(*place, kernel, send) : send()))
        return;
    kernel.counts.addTime(place->price);
    m_context->noteRun(kernel);
}

bool Stream::sendTimed(const Place& place, Context::Kernel& kernel, const std::function<bool()>& send)
{
    if (m_context->runtime().isCapturing(m_handle)) {
        close(place, Clock::now(), nullptr);
        return send();
    }
    auto stamp = std::make_unique<EventStamp>(*this);
    const auto begun = stamp->begun();
    // After a failure, another call would hide it from hipGetLastError().
    const bool isSent = send();
    if (isSent)
        stamp->endLaunch(*this, kernel);
    close(place, begun, isSent && stamp->isRecorded() ? std::move(stamp) : nullptr);
    return isSent;
}

void Stream::beforeCommand(bool isSmallTransfer)
{
    const Opening opening(*this);
    const std::scoped_lock ordered(order);
    noteCommand(Clock::now(), isSmallTransfer ? std::optional(smallTransferTime) : std::nullopt);
}

void Stream::beforeWaitForHost()
{
    const Opening opening(*this);
    const std::scoped_lock ordered(order);
    noteWaitForHost(Clock::now());
}

std::unique_ptr<Stamp> Stream::mark()
{
    if (openedStream != this || m_context->runtime().isCapturing(m_handle))
        return nullptr;
    auto stamp = std::make_unique<EventStamp>(*this);
    return stamp->isRecorded() ? std::move(stamp) : nullptr;
}

} // namespace leash::layer::cuda
