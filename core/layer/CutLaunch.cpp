#include "core/layer/CutLaunch.h"

#include "core/layer/Failures.h"
#include "core/layer/Guest.h"
#include "core/layer/Lane.h"
#include "core/layer/Session.h"

namespace leash::layer {
namespace {

/// One launch on the Dispatcher's thread.
class CutLaunch {
public:
    CutLaunch(cl::Kernel original, std::shared_ptr<KernelOnDevice> kernel, Launch launch, Arguments arguments,
              std::optional<Extent> extent, std::shared_ptr<CutTimes> times)
        : m_original(std::move(original))
        , m_kernel(std::move(kernel))
        , m_launch(std::move(launch))
        , m_arguments(std::move(arguments))
        , m_extent(extent)
        , m_times(std::move(times))
    {
        m_arguments.retain(m_launch.kernel);
    }

    /// Returns the launch's status; nothing if the job was cancelled, and the launch must never seem to have ended.
    std::optional<cl_int> run()
    {
        try {
            return dispatchAtBestLevel();
        } catch (const cl::Error& error) {
            session().note(fmt::format("{}: {}", m_launch.kernel.name, describe(error)));
            return error.err();
        } catch (const std::exception& error) {
            session().note(fmt::format("{}: {}", m_launch.kernel.name, error.what()));
            return CL_OUT_OF_RESOURCES;
        }
    }

private:
    std::optional<cl_int> dispatchAtBestLevel()
    {
        m_kernel->twins->expect(m_launch.geometry.local);
        const auto prepared = prepare();
        auto& cut = prepared->kernel.value();
        for (;;) {
            try {
                declare(*m_kernel,
                        {.name = m_launch.kernel.name,
                         .protection = cut.protection(),
                         .exact = cut.isExact(),
                         .reason = cut.reason()});
                if (!prepared->cutter)
                    m_kernel->lane.cutters().equip(prepared);
                const bool isFinished = dispatch(*prepared);
                prepared->used = Clock::now();
                // A copy of the program's own kernel would stop it from building again.
                if (cut.protection() != Protection::Whole && !m_arguments.hasExecInfo())
                    m_kernel->prepared.push_back(prepared);
                return isFinished ? std::optional(CL_COMPLETE) : std::nullopt;
            } catch (const cl::Error& error) {
                // What is still in flight writes into the cutter.
                clFinish(m_kernel->twins->site().device().queue());
                // Until something may have run, nothing is lost by trying with less.
                const bool wasRefused = dynamic_cast<const Dispatcher::Refused*>(&error) != nullptr;
                if ((std::exchange(m_mayHaveRun, false) && !wasRefused) || cut.protection() == Protection::Whole)
                    throw;
                prepared->cutter.reset();
                cut.stepDown(describe(error));
            }
        }
    }

    std::shared_ptr<PreparedCut> prepare()
    {
        auto& kept = m_kernel->prepared;
        std::erase_if(kept, [](const auto& prepared) { return !prepared->cutter; });
        const auto found = std::ranges::find_if(kept, [&](const auto& prepared) { return canUse(*prepared); });
        if (found != kept.end()) {
            auto prepared = *found;
            kept.erase(found);
            return prepared;
        }
        auto options = session().attachment().cut;
        options.force = true;
        auto prepared = std::make_shared<PreparedCut>(PreparedCut{m_launch});
        prepared->kernel.emplace(m_launch, m_kernel->twins.value(), m_kernel->twins->site().device(), options);
        return prepared;
    }

    /// Fuel bounds a resumable dispatch whatever the arguments are. What a range has learnt holds only where they
    /// allow no more work than before.
    bool canUse(const PreparedCut& prepared) const
    {
        const auto& earlier = prepared.launch;
        if (earlier.geometry != m_launch.geometry || earlier.localBytes != m_launch.localBytes
            || earlier.localIsOurs != m_launch.localIsOurs || m_arguments.hasExecInfo())
            return false;
        const auto& work = m_kernel->twins->analysis().work;
        return prepared.kernel->protection() == Protection::Resumable
            || (work && work->bounds(m_launch.facts()).most <= work->bounds(earlier.facts()).most);
    }

    bool dispatch(PreparedCut& prepared)
    {
        m_arguments.applyTo(prepared.kernel->kernel());
        bool isOpen = false;
        Duration took{};
        cl::Event last;
        const auto onFirstDispatch = [&] {
            m_mayHaveRun = true;
            m_firstSent = Clock::now();
        };
        const auto onDispatch = [&](const DispatchRecord& record) {
            took += record.span.length();
            ++m_kernel->counts.parts;
        };
        const auto onSent = [&](cl::Event event) {
            if (!m_first())
                m_first = cl::Event(event);
            last = std::move(event);
        };
        const auto stop = m_kernel->lane.dispatcher().run({.queue = m_kernel->twins->site().device().queue,
                                                           .cutter = *prepared.cutter,
                                                           .nextLaunch = [&] { return !std::exchange(isOpen, true); },
                                                           .onFirstDispatch = onFirstDispatch,
                                                           .onStarted = [&] { m_times->hasStarted = true; },
                                                           .onDispatch = onDispatch,
                                                           .deadline = [] { return std::nullopt; },
                                                           .onSent = onSent,
                                                           .isWarm = prepared.used != Instant{}});
        if (stop != Dispatcher::Stop::Finished)
            return false;
        m_kernel->costs->add(m_extent, took);
        const auto first = profileOf(m_first).value_or(DispatchTimer::Profile{});
        const auto submitted = std::min(first.queued, first.start);
        m_times->queued = std::max(submitted - (m_firstSent - m_asked), std::min(submitted, 1ns)).count();
        m_times->submitted = submitted.count();
        m_times->start = first.start.count();
        m_times->end = profileOf(last).value_or(DispatchTimer::Profile{}).end.count();
        return true;
    }

    cl::Kernel m_original; // keeps its program alive
    std::shared_ptr<KernelOnDevice> m_kernel;
    Launch m_launch;
    Arguments m_arguments;
    std::optional<Extent> m_extent;
    std::shared_ptr<CutTimes> m_times;
    Instant m_asked = Clock::now();
    Instant m_firstSent;
    cl::Event m_first;
    bool m_mayHaveRun = false;
};

/// How the end of a launch reaches the program's queue.
class Completion {
public:
    void set(cl_int status)
    {
        std::unique_lock lock(m_mutex);
        m_status = status;
        m_changed.notify_all();
        signal(std::move(lock));
    }

    /// Nothing if the launch ends well within `patience`; else an event that will follow it.
    cl::UserEvent eventAfter(Duration patience, cl_context context)
    {
        std::unique_lock lock(m_mutex);
        m_changed.wait_for(lock, patience, [&] { return m_status.has_value(); });
        if (m_status != CL_COMPLETE)
            m_event = cl::UserEvent(cl::Context(context, true));
        return m_event;
    }

    /// Once a command waits for the event. One that has already failed would be refused as a wait list.
    void passOn()
    {
        std::unique_lock lock(m_mutex);
        m_isAwaited = true;
        signal(std::move(lock));
    }

private:
    void signal(std::unique_lock<std::mutex> lock)
    {
        if (!m_status || !m_isAwaited || !m_event())
            return;
        const auto event = std::move(m_event);
        lock.unlock();
        clSetUserEventStatus(event(), *m_status);
    }

    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::optional<cl_int> m_status;
    cl::UserEvent m_event;
    bool m_isAwaited = false;
};

} // namespace

void sendCut(LaunchCall& call, WrappedQueue& queue, std::shared_ptr<KernelOnDevice> kernel, Launch launch,
             Arguments arguments, std::optional<Extent> extent)
{
    auto& lane = kernel->lane;
    // A launch that is likely to be brief is worth waiting for: drivers are slow to get past a user event.
    const auto last = kernel->costs->last();
    const auto patience = lane.patience(call.queue, last > 0ns && last < lane.slice() ? 2 * lane.slice() : 0ns);
    const auto times = std::make_shared<CutTimes>();
    // Other drivers make a range of a task.
    if (call.isTask && lane.device().isNvidia())
        times->type = CL_COMMAND_TASK;
    const auto cut =
        std::make_shared<std::optional<CutLaunch>>(std::in_place, cl::Kernel(call.kernel, true), std::move(kernel),
                                                   std::move(launch), std::move(arguments), extent, times);
    const auto completion = std::make_shared<Completion>();
    const auto finish = [&lane, cut, completion, context = queue.context](WaitingRoom::Waiter& waiter) {
        const auto status = waiter.status < CL_COMPLETE ? waiter.status : cut->value().run();
        if (!status)
            return;
        const bool isInherited = waiter.status < CL_COMPLETE && !waiter.isStatusOurs;
        if (*status != CL_COMPLETE && !isInherited)
            failQueuesOf(context, *status);
        // By the time that the program hears of the end, we hold nothing of its own.
        cut->reset();
        lane.waitingRoom().remove(waiter);
        completion->set(*status);
    };

    const std::scoped_lock order(queue.order);
    queue.letBlockingCallsIn();
    queue.noteCommand(false);
    const auto ready = call.markReady(queue);
    if (!ready())
        return;
    driver.clFlush(call.queue);
    lane.waitingRoom().add(call.queue, queue.isInOrder(), ready, [&lane, finish](WaitingRoom::Waiter& waiter) {
        lane.dispatcher().post([finish, &waiter] { finish(waiter); });
        return std::nullopt;
    });

    // From here on the launch will run, and must not be sent again whatever goes wrong.
    call.result = CL_OUT_OF_RESOURCES;
    const auto ended = completion->eventAfter(patience, queue.context);
    call.result = call.mark(queue, 1, ended() ? &ended() : &ready(), call.event);
    if (call.event && call.result == CL_SUCCESS)
        session().cutEvents.add(*call.event, times);
    completion->passOn();
}

void declare(KernelOnDevice& kernel, const KernelReport& report)
{
    const auto loop = kernel.twins ? kernel.twins->analysis().unboundedLoop : std::nullopt;
    if (kernel.lane.declarations().add(report) && report.protection == Protection::Whole && loop) {
        warn(fmt::format("{} goes to the device whole, and nothing is known to bound its loop at {} ({})", report.name,
                         loop->text(), report.reason.value_or("")));
    }
}

} // namespace leash::layer
