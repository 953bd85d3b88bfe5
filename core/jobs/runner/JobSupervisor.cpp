#include "core/jobs/runner/JobSupervisor.h"

#include "core/base/Text.h"
#include "core/jobs/queue/StoredOutput.h"
#include "core/jobs/runner/HangDetector.h"
#include "core/jobs/runner/Runner.h"
#include "core/kernel/findings/EarlyFindings.h"

#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace leash {
namespace {

/// How long a dispatch in flight is given to end, once the job has been cancelled or has timed out.
constexpr Duration grace = 2s;
constexpr auto lookEvery = 20ms;

/// How long a driver may leave a call unanswered, at least. It is longer than any wait for the kernel tool.
constexpr Duration leastPatience = 30s;

std::atomic<Seat*> seatToCancel;

void cancelOnSignal(int /*signal*/)
{
    seatToCancel.load()->cancelled = true;
    seatToCancel.load()->wakeSignal.notify();
}

class Supervisor {
public:
    Supervisor(JobId id, std::size_t seat)
        : m_jobs(m_board)
        , m_record(m_jobs.view(id).record)
        , m_seatIndex(seat)
        , m_seat(m_board.seat(seat))
    {
    }

    void run()
    {
        const auto start = Clock::now();
        auto report = attemptAll();
        report.wall = Clock::now() - start;
        report.setCaps(m_board, m_seat, m_record.outerJobs);
        m_jobs.finish(m_record, report);
    }

private:
    /// Why the runner has to be killed.
    struct Verdict {
        ExitStatus status;
        std::string message;
        BuildOutcome ofBuild = BuildOutcome::Timeout;
    };

    Report attemptAll()
    try {
        auto report = attempt();
        while (blamesCompiler(report)) {
            const auto earlierBuilds = report.builds;
            report = attempt();
            report.builds.insert(report.builds.begin(), earlierBuilds.begin(), earlierBuilds.end());
        }
        return report;
    } catch (const std::exception& error) {
        return Report::ofFailure(ExitStatus::RunFailed, error.what());
    }

    Report attempt()
    {
        m_report = {};
        m_received.clear();
        m_driverErrors = memoryFile();
        m_seat.status.update(0, [](JobStatus& status) { status = {}; });
        startRunner();
        const auto verdict = watch();
        if (!verdict)
            return concludeFromExit();
        kill(m_runner, SIGKILL);
        // It has to be gone before another runner takes the seat, but one that is stuck in a driver never will be.
        for (const auto limit = Clock::now() + grace; waitpid(m_runner, nullptr, WNOHANG) == 0 && Clock::now() < limit;)
            std::this_thread::sleep_for(1ms);
        return conclude(*verdict);
    }

    /// Whether the compiler was the end of the runner. Then the job starts again, and the next runner decides what is
    /// left to try. Nothing has been saved yet, so nothing is lost.
    bool blamesCompiler(const Report& report)
    {
        if (hasFinalReport() || report.exitStatus != ExitStatus::BuildFailed || report.builds.empty()
            || m_checkpoint.retries.failureOf(m_checkpoint.current))
            return false;
        m_checkpoint.retries.failures.push_back({m_checkpoint.current, report.builds.back().outcome,
                                                 m_record.request.buildTimeout, report.message.value_or("")});
        return true;
    }

    void startRunner()
    {
        std::array<int, 2> ends{};
        if (pipe2(ends.data(), O_CLOEXEC) != 0)
            throw systemError("cannot start the job");
        m_reports = FileDescriptor(ends[0]);
        FileDescriptor toSupervisor(ends[1]);

        const auto supervisor = getpid();
        m_runner = fork();
        if (m_runner < 0)
            throw systemError("cannot start the job");
        if (m_runner == 0)
            becomeRunner(supervisor, std::move(toSupervisor));
        seatToCancel = &m_seat;
        for (const int signal : {SIGTERM, SIGINT, SIGHUP})
            std::signal(signal, cancelOnSignal);
    }

    [[noreturn]] void becomeRunner(pid_t supervisor, FileDescriptor toSupervisor) noexcept
    {
        for (const int signal : {SIGTERM, SIGINT, SIGHUP})
            std::signal(signal, SIG_DFL);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != supervisor)
            _exit(1);
        close(Jobs::runningLockDescriptor);
        dup2(m_driverErrors.number(), STDERR_FILENO);
        JobReporter reporter(m_seat, std::move(toSupervisor), m_record.request.buildTimeout, m_checkpoint);
        runJob(m_record, m_board, m_seatIndex, reporter);
        // Drivers can hang or crash as they unload, and nothing is left that needs them.
        _exit(0);
    }

    /// Until the runner has said its last, or must be stopped.
    std::optional<Verdict> watch()
    {
        std::optional<Instant> cancelledAt;
        HangDetector hangDetector(m_runner);
        for (;;) {
            pollfd reports{.fd = m_reports.number(), .events = POLLIN};
            if (poll(&reports, 1, lookEvery.count()) > 0) {
                if (!receive() || hasFinalReport())
                    return std::nullopt;
                continue;
            }
            const auto now = Clock::now();
            const auto status = m_seat.status.load();
            if (m_jobs.isAbandoned(m_record))
                cancelOnSignal(0);
            if (!m_record.isAttached)
                storedOutput::hollow(m_jobs.spool().outputOf(m_record.id));
            if (m_seat.cancelled && !cancelledAt)
                cancelledAt = now;

            if (cancelledAt
                && (status.phase < Phase::Dispatching || status.buildDeadline || now > *cancelledAt + grace))
                return Verdict{ExitStatus::Cancelled, "cancelled"};
            hangDetector.look(now,
                              status.phase >= Phase::Dispatching || status.buildDeadline || isHeldBack(status, now));
            if (auto verdict = judge(status, now, hangDetector))
                return verdict;
        }
    }

    std::optional<Verdict> judge(const JobStatus& status, Instant now, const HangDetector& hangDetector)
    {
        const auto& request = m_record.request;
        const auto patience = std::max(request.buildTimeout, leastPatience);
        if (status.buildDeadline && now > *status.buildDeadline + hangDetector.timeStopped())
            return Verdict{ExitStatus::BuildFailed, "the driver's compiler did not finish"};
        if (status.buildDeadline && growthDuringBuild(*status.buildDeadline) > buildMemoryLimit())
            return Verdict{ExitStatus::BuildFailed, "the driver's compiler took too much memory", BuildOutcome::Memory};
        // Later on there is work to lose, and another program can keep the device for any time.
        if (status.phase < Phase::Dispatching && hangDetector.timeIdle() > patience)
            return Verdict{ExitStatus::RunFailed,
                           fmt::format("the driver has not answered for {}; see `gpuleash doctor`, or raise "
                                       "--build-timeout",
                                       formatDuration(patience))};

        const bool isSaving = status.phase == Phase::Finishing;
        if (!status.deadline || now <= *status.deadline + (isSaving ? patience : grace))
            return std::nullopt;
        return Verdict{ExitStatus::TimedOut,
                       fmt::format("timed out after {} {}", formatDuration(request.timeout.value_or(0ns)),
                                   isSaving ? "while reading back and saving its results"
                                            : "in a dispatch that would not end" + m_checkpoint.loop)};
    }

    /// Whether the runner would have to wait if it asked for a turn now.
    bool isHeldBack(const JobStatus& status, Instant now) const
    {
        const Ledger::Request request{.seat = m_seatIndex, .slice = status.slice, .isAuto = m_seat.cap.load().isAuto()};
        return m_seat.paused
            || (status.device && !m_board.ledger(*status.device).load().reserve(now, request).reservation);
    }

    /// A build is known by its deadline. A job's buffers count too where the device is the CPU, so only growth does.
    std::uint64_t growthDuringBuild(Instant deadline)
    {
        const auto held = memoryHeldBy(m_runner);
        if (std::exchange(m_watchedBuild, deadline) != deadline)
            m_heldBeforeBuild = held;
        return held - std::min(held, m_heldBeforeBuild);
    }

    /// False at the end of the pipe.
    bool receive()
    {
        std::array<char, 4096> block{};
        const auto count = TEMP_FAILURE_RETRY(read(m_reports.number(), block.data(), block.size()));
        if (count <= 0)
            return false;
        m_received.append(block.data(), count);
        for (auto end = m_received.find('\n'); end != std::string::npos; end = m_received.find('\n')) {
            const auto news = Json::parse(m_received.substr(0, end));
            const auto known = m_report.findings.size();
            m_report = news.at("report").get<Report>();
            news.at("checkpoint").get_to(m_checkpoint);
            if (m_report.findings.size() != known)
                earlyFindings::publish(numberOf(m_record.id), m_report.findings);
            m_received.erase(0, end + 1);
        }
        return true;
    }

    bool hasFinalReport() const { return m_report.exitStatus == ExitStatus::Done || m_report.message; }

    Report conclude(const Verdict& verdict) const
    {
        auto report = m_report;
        report.exitStatus = verdict.status;
        report.message = verdict.message;
        const auto deadline = m_seat.status.load().buildDeadline;
        if (deadline && verdict.status == ExitStatus::BuildFailed && !report.builds.empty())
            report.builds.back() = {report.builds.back().options, verdict.ofBuild,
                                    Clock::now() + m_record.request.buildTimeout - *deadline,
                                    report.builds.back().step};
        else if (!report.builds.empty() && report.builds.back().outcome == BuildOutcome::Crash)
            report.builds.pop_back();
        return report;
    }

    Report concludeFromExit() const
    {
        if (hasFinalReport())
            return m_report;
        int code = 0;
        TEMP_FAILURE_RETRY(waitpid(m_runner, &code, 0));
        const auto ending = Ending::ofWaitStatus(code);

        lseek(m_driverErrors.number(), 0, SEEK_SET);
        const auto errors = m_driverErrors.readRest().value_or("");
        const auto lastWords =
            trimmed(std::string_view(errors).substr(errors.size() - std::min<std::size_t>(errors.size(), 600)));
        const auto details = fmt::format("({}){}{}", ending.describe(), lastWords.empty() ? "" : ":\n", lastWords);

        const bool wasStopped = ending.signal == SIGKILL || ending.signal == SIGTERM;
        // Whatever ends a whole tree of processes, such as a `run` around us, reaches the runner too.
        if (wasStopped && m_seat.cancelled)
            return conclude({ExitStatus::Cancelled, "cancelled"});
        // A brief first dispatch can fault before it is seen to have begun, so only an abort there is put down to the
        // build.
        const bool isBuilding = !m_report.builds.empty() && m_report.builds.back().outcome == BuildOutcome::Crash;
        if (!wasStopped && (isBuilding || (m_seat.status.load().buildDeadline && ending.signal == SIGABRT)))
            return conclude({ExitStatus::BuildFailed, details, BuildOutcome::Crash});
        const auto advice = ending.signal == SIGSEGV
            ? m_checkpoint.crashCause.value_or("; on a CPU device that is usually an access out of bounds")
            : "";
        return conclude(
            {ExitStatus::RunFailed,
             fmt::format("the job's worker {} {}{}", wasStopped ? "was stopped" : "crashed", details, advice)});
    }

    Board m_board;
    Jobs m_jobs;
    JobRecord m_record;
    std::size_t m_seatIndex;
    Seat& m_seat;

    pid_t m_runner = 0;
    FileDescriptor m_reports;
    FileDescriptor m_driverErrors;
    std::string m_received;
    Report m_report;
    Checkpoint m_checkpoint;
    Instant m_watchedBuild;
    std::uint64_t m_heldBeforeBuild = 0;
};

} // namespace

void superviseJob(JobId id, std::size_t seat)
{
    Jobs::keepLocksToOurselves();
    Supervisor(id, seat).run();
}

} // namespace leash
