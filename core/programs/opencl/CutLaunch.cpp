#include "core/programs/opencl/CutLaunch.h"

#include "core/programs/guest/Isolation.h"
#include "core/programs/link/FatalTwins.h"
#include "core/programs/opencl/DeviceScheduler.h"
#include "core/programs/opencl/LaunchFailures.h"
#include "core/programs/opencl/Session.h"

namespace leash::layer {
namespace {

/// One launch on the Dispatcher's thread.
class CutLaunch {
public:
    CutLaunch(cl::Kernel original, std::shared_ptr<KernelOnDevice> kernel, Launch launch, Arguments arguments,
              const Forecast& forecast, std::shared_ptr<CutTimes> times)
        : m_original(std::move(original))
        , m_kernel(std::move(kernel))
        , m_launch(std::move(launch))
        , m_arguments(std::move(arguments))
        , m_forecast(forecast)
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
            m_kernel->counts.runningTwin = 0;
            session().note(fmt::format("{}: {}", m_launch.kernel.name, error.what()));
            return CL_OUT_OF_RESOURCES;
        }
    }

private:
    std::optional<cl_int> dispatchAtBestLevel()
    {
        // Launches that were ahead of it may have taught us something since it was enqueued.
        m_way = m_kernel->wayOf(m_forecast, m_launch.geometry.local);
        m_kernel->counts.trustedLaunches += m_way.isTrusted;
        const auto prepared = prepare();
        auto& cut = prepared->kernel.value();
        for (;;) {
            const auto twin = cut.isTwin() ? m_kernel->twins->numberOf(cut.cut()) : 0;
            try {
                declare(*m_kernel, cut.report());
                // A range is planned afresh for each launch's arguments. Fuel bounds a dispatch whatever those are.
                if (!prepared->cutter || cut.cut() == Protection::Range)
                    m_kernel->scheduler.cutters().equip(prepared, m_way, m_kernel->profiler->profile());
                m_kernel->counts.runningTwin = twin;
                const bool isFinished = dispatch(*prepared);
                m_kernel->counts.runningTwin = 0;
                prepared->used = Clock::now();
                // A copy of the program's own kernel would stop it from building again.
                if (cut.isTwin() && !m_arguments.hasExecInfo())
                    m_kernel->prepared.push_back(prepared);
                return isFinished ? std::optional(CL_COMPLETE) : std::nullopt;
            } catch (const cl::Error& error) {
                // What is still in flight writes into the cutter.
                clFinish(m_kernel->twins->deviceContext().device().queue());
                m_kernel->counts.runningTwin = 0;
                // Until something may have run, nothing is lost by trying with less.
                const bool wasRefused = dynamic_cast<const Dispatcher::Refused*>(&error) != nullptr;
                const bool mayHaveRun = std::exchange(m_mayHaveRun, false) && !wasRefused;
                if (mayHaveRun && twin != 0)
                    blame(cut);
                if (mayHaveRun || cut.cut() == Protection::Whole)
                    throw;
                prepared->cutter.reset();
                cut.stepDown(describe(error));
            }
        }
    }

    /// On a GPU, a kernel that goes astray does not crash the program, but fails its launch.
    void blame(const CutKernel& cut)
    {
        fatalTwins::add(m_kernel->twins->numberOf(cut.cut()));
        auto report = cut.report();
        report.reason = "the driver failed while this kernel ran in its rewritten form, which may be the cause; the "
                        "next run will do without that form";
        declare(*m_kernel, report);
    }

    std::shared_ptr<PreparedCut> prepare()
    {
        auto& kept = m_kernel->prepared;
        std::erase_if(kept, [](const auto& prepared) { return !prepared->cutter; });
        const auto found = std::ranges::find_if(kept, [&](const auto& prepared) { return adapt(*prepared); });
        if (found != kept.end()) {
            auto prepared = *found;
            kept.erase(found);
            return prepared;
        }
        auto options = session().layerSettings().cut;
        options.force = true;
        auto& twins = *m_kernel->twins;
        auto prepared = std::make_shared<PreparedCut>(PreparedCut{m_launch, {twins, m_launch.geometry.local}});
        prepared->kernel.emplace(m_launch, m_way.cut, prepared->builds, twins.deviceContext().device(), options);
        return prepared;
    }

    /// Returns whether it could be made to serve this launch.
    bool adapt(PreparedCut& prepared) const
    {
        auto& earlier = prepared.launch;
        if (prepared.kernel->wanted() != m_way.cut || earlier.localBytes != m_launch.localBytes
            || earlier.localIsOurs != m_launch.localIsOurs || m_arguments.hasExecInfo())
            return false;
        if (earlier.geometry == m_launch.geometry)
            return true;
        if (!prepared.cutter->reshape(m_launch.geometry))
            return false;
        prepared.kernel->reshape(m_launch.geometry);
        earlier.geometry = m_launch.geometry;
        return true;
    }

    bool dispatch(PreparedCut& prepared)
    {
        m_arguments.applyTo(prepared.kernel->kernel());
        bool isOpen = false;
        Duration took{};
        Duration longest{};
        cl::Event last;
        const auto onFirstDispatch = [&] {
            m_mayHaveRun = true;
            m_firstSent = Clock::now();
        };
        const auto onDispatch = [&](const DispatchRecord& record) {
            took += record.span.length();
            longest = std::max(longest, record.span.length());
            ++m_kernel->counts.parts;
            m_kernel->counts.addTime(record.span.length());
        };
        const auto onSent = [&](const Cutter::Events& events) {
            // Assigning a handle directly would keep it, and later release it, even if retaining it had failed.
            if (!m_first())
                m_first = cl::Event(events.first);
            last = cl::Event(events.kernel);
        };
        const bool isWarm =
            prepared.kernel->isTwin() ? prepared.used != Instant{} : m_kernel->profiler->chooser().last() > 0ns;
        const auto stop =
            m_kernel->scheduler.dispatcher().run({.queue = m_kernel->twins->deviceContext().device().queue,
                                                  .cutter = *prepared.cutter,
                                                  .nextLaunch = [&] { return !std::exchange(isOpen, true); },
                                                  .onFirstDispatch = onFirstDispatch,
                                                  .onStarted = [&] { m_times->hasStarted = true; },
                                                  .onDispatch = onDispatch,
                                                  .deadline = [] { return std::nullopt; },
                                                  .onSent = onSent,
                                                  .isWarm = isWarm});
        if (stop != Dispatcher::Stop::Finished)
            return false;
        if (prepared.kernel->isTwin())
            m_kernel->profiler->noteTwin(*prepared.kernel, *prepared.cutter);
        m_kernel->profiler->learn(m_forecast, m_way, took, longest);
        if (!m_times->areWanted)
            return true;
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
    Forecast m_forecast;
    Way m_way;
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
             Arguments arguments, const Forecast& forecast)
{
    auto& scheduler = kernel->scheduler;
    // A launch that is likely to be brief is worth waiting for: drivers are slow to get past a user event.
    const auto last = kernel->profiler->chooser().last();
    const auto patience =
        scheduler.patience(call.queue, last > 0ns && last < scheduler.slice() ? 2 * scheduler.slice() : 0ns);
    const auto times = std::make_shared<CutTimes>();
    // Rusticl answers for a queue without profiling too, with zeros.
    times->areWanted = cl::CommandQueue(call.queue, true).getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_PROFILING_ENABLE;
    // Other drivers make a range of a task.
    if (call.isTask && scheduler.device().isNvidia())
        times->type = CL_COMMAND_TASK;
    const auto cut =
        std::make_shared<std::optional<CutLaunch>>(std::in_place, cl::Kernel(call.kernel, true), std::move(kernel),
                                                   std::move(launch), std::move(arguments), forecast, times);
    const auto completion = std::make_shared<Completion>();
    const auto finish = [&scheduler, cut, completion, context = queue.context](HeldLaunches::Waiter& waiter) {
        const auto status = waiter.status < CL_COMPLETE ? waiter.status : cut->value().run();
        if (!status)
            return;
        const bool isInherited = waiter.status < CL_COMPLETE && !waiter.isStatusOurs;
        if (*status != CL_COMPLETE && !isInherited)
            failQueuesOf(context, *status);
        // By the time that the program hears of the end, we hold nothing of its own.
        cut->reset();
        scheduler.heldLaunches().remove(waiter);
        completion->set(*status);
    };

    const std::scoped_lock order(queue.order);
    queue.letBlockingCallsIn();
    queue.beforeCommand(false);
    const auto ready = call.markReady(queue);
    if (!ready())
        return;
    driver.clFlush(call.queue);
    scheduler.heldLaunches().add(call.queue, queue.isInOrder(), ready,
                                 [&scheduler, finish](HeldLaunches::Waiter& waiter) {
                                     scheduler.dispatcher().post([finish, &waiter] { finish(waiter); });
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
    if (session().declare(report) && report.protection == Protection::Whole && loop
        && !kernel.counts.wasWarnedOf.exchange(true)) {
        warn(fmt::format("{} goes to the device whole, and nothing is known to bound its loop at {} ({})", report.name,
                         loop->text(), report.reason.value_or("")));
    }
}

} // namespace leash::layer
