#include "core/jobs/runner/Runner.h"

#include "core/cutting/dispatch/CutKernel.h"
#include "core/cutting/dispatch/Dispatcher.h"
#include "core/jobs/file/KnownLaunches.h"
#include "core/jobs/runner/CrashBlame.h"
#include "core/jobs/runner/DeviceBuffers.h"
#include "core/jobs/runner/JobProgram.h"
#include "core/jobs/runner/StackOverflow.h"
#include "core/jobs/runner/StepWay.h"
#include "core/kernel/findings/Check.h"
#include "core/kernel/model/FoundFault.h"

#include <cmath>
#include <fcntl.h>
#include <unistd.h>

namespace leash {
namespace {

std::string describeNest(const std::vector<SourceLine>& nest)
{
    std::string text;
    for (const auto& line : nest)
        text += fmt::format("{} the loop at {}", text.empty() ? " in" : ", inside", line.text());
    return text;
}

/// Keeps a step that has to be run again from repeating what it has printed.
class Muffler {
public:
    explicit Muffler(bool isOn)
        : m_output(isOn ? dup(STDOUT_FILENO) : -1)
    {
        if (m_output)
            dup2(FileDescriptor::open("/dev/null", O_WRONLY).number(), STDOUT_FILENO);
    }
    Muffler(const Muffler&) = delete;
    Muffler& operator=(const Muffler&) = delete;

    ~Muffler()
    {
        // Some drivers send a kernel's printf through stdio.
        std::fflush(stdout);
        if (m_output)
            dup2(m_output.number(), STDOUT_FILENO);
    }

private:
    FileDescriptor m_output;
};

/// One of the job's steps, as it runs.
struct Step {
    Step(const StepPlan& planned, const Analysis& analysis, const DeviceInfo& device, const CutOptions& options)
        : plan(planned)
        , way(planned, analysis, device, options)
    {
    }

    const StepPlan& plan;
    StepWay way;
    std::unique_ptr<CutKernel> kernel;
    std::uint64_t launches = 0; // that have been opened
};

class Runner {
public:
    Runner(const JobRecord& job, Board& board, std::size_t seat, JobReporter& reporter)
        : m_request(job.request)
        , m_reporter(reporter)
        , m_job(JobFile::load(m_request.file, m_request.overrides))
        , m_device(Device::open(m_request.device))
        , m_throttle(board, seat, seat, announceDevice(board), m_reporter.status().slice, job.outerJobs)
        , m_program(m_job, m_request, m_device, reporter)
        , m_plan(makePlan(m_job, m_program.source().reply.signatures, m_device.info, m_request.outFolder))
        , m_dispatcher(m_throttle, DriverHabits::of(m_device.info))
    {
    }

    void run()
    {
        check();

        // Everything is built first, so that a late step's fault does not waste the early ones.
        std::deque<Step> steps;
        m_program.buildWithRetries([&] {
            steps.clear();
            for (const auto& plan : m_plan.steps)
                build(steps.emplace_back(plan, m_program.analysisOf(plan.kernel.name), m_device.info, m_request.cut));
        });
        for (const auto& step : steps)
            m_reporter.report().add(step.kernel->report());
        m_program.reportRetries(m_plan.steps.front().kernel.where);
        const bool allAreKnown =
            std::ranges::all_of(steps, [](const Step& step) { return step.kernel->work().has_value(); });
        const auto weightOf = [&](std::size_t step) {
            return static_cast<double>(m_plan.steps[step].repeat)
                * (allAreKnown ? steps[step].kernel->work().value() : 1);
        };
        double total = 0;
        for (std::size_t step = 0; step < steps.size(); ++step)
            total += weightOf(step);

        DeviceBuffers buffers(m_plan, m_device);
        for (std::size_t step = 0; step < steps.size(); ++step) {
            m_progress = {m_progress.most, m_progress.most + weightOf(step) / total};
            auto& stepsDone = m_reporter.checkpoint().stepsDone;
            const Muffler muffler(step < stepsDone);
            runStep(steps[step], buffers);
            stepsDone = std::max(stepsDone, step + 1);
        }
        m_reporter.status().progress = 1;
        m_reporter.status().timeLeft.reset();
        m_reporter.setPhase(Phase::Finishing);
        buffers.collect(m_reporter.report(),
                        m_request.keepsResults ? std::optional(m_throttle.seat().job.load()) : std::nullopt);
    }

private:
    void check()
    {
        const auto& source = m_program.source();
        if (!source.reply.errors.empty())
            return;
        auto& findings = m_reporter.report().findings;
        if (auto reply = checkLaunches(source.request, knownLaunchesOf(m_plan), m_device.info)) {
            findings = std::move(reply->findings);
            m_privateMemory = std::move(reply->privateMemory);
        }
        std::string errors;
        for (const auto& finding : findings)
            errors += finding.isError ? finding.withSourceLine() + '\n' : "";
        if (!errors.empty() && !m_request.cut.force)
            throw Error(ExitStatus::Rejected, "{} would go wrong with this launch:\n{}Use --force to run it anyway",
                        source.name(), errors);
    }

    std::size_t announceDevice(Board& board)
    {
        const auto device = board.addDevice(m_device.info.key());
        auto& status = m_reporter.status();
        status.device = device;
        status.deviceName = m_reporter.report().device = m_device.info.name;
        status.slice = m_request.cut.slice.value_or(m_device.info.defaultSlice());
        m_reporter.publishStatus();
        return device;
    }

    void build(Step& step)
    {
        step.kernel = std::make_unique<CutKernel>(step.plan, step.way.way().cut, m_program, m_device, m_request.cut);
    }

    void runStep(Step& step, DeviceBuffers& buffers)
    {
        for (;;) {
            const auto earlierLaunches = step.launches;
            try {
                dispatch(step, buffers);
                if (step.launches == step.plan.repeat)
                    return;
                build(step);
            } catch (const cl::Error& error) {
                if (!dynamic_cast<const Dispatcher::Refused*>(&error) || step.kernel->cut() == Protection::Whole)
                    throw Error(ExitStatus::RunFailed, "{}: {}", step.plan.kernel.name, describe(error));
                m_reporter.status().buildDeadline.reset();
                step.launches = earlierLaunches;
                step.kernel->stepDown(describe(error));
            }
        }
    }

    /// Until the step is done, or its launches need a finer cut.
    void dispatch(Step& running, DeviceBuffers& buffers)
    {
        const auto& step = running.plan;
        auto& kernel = *running.kernel;
        const auto protection = kernel.report();
        auto& report = m_reporter.report().add(protection);
        auto& status = m_reporter.status();
        m_reporter.setKernel(step.kernel.name, protection.protection);
        m_reporter.setAttempt(
            m_program.attemptFor(step.kernel.name, kernel.isTwin() ? kernel.cut() : Protection::Whole));

        // Only a resumable twin can say where it is. For the others, this is where they are likeliest to be.
        const auto& analysis = m_program.analysisOf(step.kernel.name);
        const auto loop = analysis.unboundedLoop ? analysis.unboundedLoop : analysis.longLoop;
        m_reporter.checkpoint().loop = loop ? ", probably in the loop at " + loop->text() : "";
        if (m_device.info.type == DeviceType::Cpu)
            m_reporter.checkpoint().crashCause =
                stackOverflowBy(m_privateMemory[step.kernel.name], kernel.launch().geometry);

        const auto cutter = kernel.makeCutter(running.way.way(), running.way.profile());
        auto& launches = running.launches;
        const auto firstLaunch = launches;
        const auto otherLaunches = report.launches - launches;
        const auto nextLaunch = [&] {
            const bool isFirst = launches == firstLaunch;
            if (!isFirst && step.swap)
                buffers.swap(step.swap->first, step.swap->second);
            if (launches == step.repeat || (!isFirst && running.way.refine(m_throttle.pace(Clock::now()).slice)))
                return false;
            if (isFirst || step.swap)
                buffers.setArguments(kernel.kernel(), step);
            ++launches;
            return true;
        };
        const auto onFirstDispatch = [&] {
            m_reporter.beginFirstDispatch();
            crashBlame::watch();
        };
        const auto onStarted = [&] {
            if (m_request.timeout && !status.deadline)
                status.deadline = Clock::now() + *m_request.timeout;
            crashBlame::stop();
            status.reason = protection.reason.value_or("");
            m_reporter.endFirstDispatch();
            if (&step == &m_plan.steps.back() || !m_reporter.checkpoint().retries.failures.empty())
                m_program.rememberRetries();
        };
        const auto onDispatch = [&](const DispatchRecord& dispatched) {
            report.launches = otherLaunches + launches;
            ++report.dispatches;
            report.gpuTime = report.gpuTime.value_or(0ns) + dispatched.span.length();
            running.way.noteDispatch(kernel, dispatched);
            const double done =
                (static_cast<double>(launches - 1) + cutter->progress()) / static_cast<double>(step.repeat);
            m_reporter.addDispatch(dispatched, std::lerp(m_progress.least, m_progress.most, done));
        };

        const bool mayRefuse = !m_request.cut.force && kernel.cut() != Protection::Resumable;
        const auto stop = m_dispatcher
                              .submit({m_device.queue, *cutter, nextLaunch, onFirstDispatch, onStarted, onDispatch,
                                       mayRefuse ? std::optional(CutKernel::longestDispatch) : std::nullopt,
                                       [&] { return status.deadline; }})
                              .get();
        m_reporter.report().usedHostClock = m_dispatcher.usesHostClock();

        const auto where = cutter->position().empty() ? m_reporter.checkpoint().loop : describeNest(cutter->position());
        if (stop == Dispatcher::Stop::Cancelled)
            throw Error(ExitStatus::Cancelled, "cancelled{}", where);
        if (stop == Dispatcher::Stop::TimedOut)
            throw Error(ExitStatus::TimedOut, "timed out after {}{}", formatDuration(m_request.timeout.value_or(0ns)),
                        where);
        if (stop == Dispatcher::Stop::TooLong)
            throw kernel.refusal(
                fmt::format("its next dispatch is predicted to take {}", formatDuration(cutter->peek().value_or(0ns))));
        running.way.remember(kernel, *cutter);
    }

    const JobRequest& m_request;
    JobReporter& m_reporter;
    JobFile m_job;
    Device m_device;
    Throttle m_throttle;
    JobProgram m_program;
    Plan m_plan;
    Dispatcher m_dispatcher;
    std::map<std::string, PrivateMemory> m_privateMemory; // by kernel
    Interval m_progress;                                  // the part of the job that the current step is
};

} // namespace

void runJob(const JobRecord& record, Board& board, std::size_t seat, JobReporter& reporter)
{
    auto& report = reporter.report();
    const auto fail = [&](ExitStatus status, const std::string& message) {
        report.exitStatus = status;
        report.message = message;
    };
    // It outlasts the report: a driver can take a tenth of a second to let go of a context.
    std::optional<Runner> runner;
    try {
        runner.emplace(record, board, seat, reporter).run();
        report.exitStatus = ExitStatus::Done;
    } catch (const FoundFault& fault) {
        report.findings.push_back(fault.finding);
        fail(fault.status(), fault.finding.withSourceLine());
    } catch (const Error& error) {
        fail(error.status(), error.what());
    } catch (const cl::Error& error) {
        fail(ExitStatus::RunFailed, describe(error));
    } catch (const std::bad_alloc&) {
        fail(ExitStatus::RunFailed, "this computer ran out of memory; use smaller buffers");
    } catch (const std::exception& error) {
        fail(ExitStatus::RunFailed, error.what());
    }
    reporter.publishReport();
}

} // namespace leash
