#include "core/jobs/queue/Jobs.h"

#include "core/base/Folders.h"
#include "core/base/Lease.h"
#include "core/jobs/queue/Idleness.h"
#include "core/jobs/queue/StoredOutput.h"
#include "core/kernel/findings/EarlyFindings.h"

#include <csignal>
#include <fcntl.h>
#include <unistd.h>

namespace leash {
namespace {

/// Only these are stored with a job: the rest of an environment can hold secrets.
bool concernsDrivers(const Environment::value_type& variable)
{
    constexpr std::array prefixes{"OCL_", "OPENCL_", "POCL_", "RUSTICL_", "MESA_",          "AMD",
                                  "HSA_", "ROC",     "GPU_",  "CUDA_",    "LD_LIBRARY_PATH"};
    return std::ranges::any_of(prefixes, [&](const char* prefix) { return variable.first.starts_with(prefix); });
}

void addFailure(Report& report, const std::string& why)
{
    if (report.exitStatus == ExitStatus::Done)
        report.exitStatus = ExitStatus::RunFailed;
    report.message = report.message ? fmt::format("{}; and {}", *report.message, why) : why;
}

} // namespace

std::string_view JobView::state() const
{
    if (record.report)
        return record.report->status();
    return isLeashed && (isPaused || isPausedFromOutside) ? "paused" : stage == Stage::Queued ? "queued" : "running";
}

std::string_view JobView::activity() const
{
    if (isCancelling)
        return "cancelling";
    if (!isLeashed && !record.report)
        return "not leashed";
    return state() == "running" ? nameOf(status.phase) : state();
}

double JobView::progress() const
{
    return record.report && record.report->exitStatus == ExitStatus::Done ? 1 : status.progress;
}

void Jobs::keepLocksToOurselves()
{
    for (const int descriptor : {seatLockDescriptor, runningLockDescriptor})
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    // The others that were inherited. One that would not have outlived exec was opened since, by a preloaded library.
    std::vector<int> inherited;
    for (const fs::path& entry : fs::directory_iterator("/proc/self/fd")) {
        if (const int descriptor = std::stoi(entry.filename());
            descriptor > runningLockDescriptor && fcntl(descriptor, F_GETFD) == 0)
            inherited.push_back(descriptor);
    }
    std::ranges::for_each(inherited, close);
}

Jobs::Jobs(Board& board)
    : m_board(board)
    , m_spool(folders::state() / "jobs")
{
}

JobRecord Jobs::recordFor(const JobRequest& request) const
{
    JobRecord record{.request = request};
    const auto nesting = JobNesting::ofThisProcess();
    if (std::error_code gone; fs::equivalent(nesting.boardFolder, folders::runtime(), gone)) {
        record.outerJobs = nesting.jobs;
    } else {
        // Their seats are on another board, so their caps can only be copied.
        for (const auto& outer : nesting.jobs)
            record.request.cap = std::min(record.request.cap, outer.cap);
    }
    return record;
}

Jobs::Submission Jobs::submit(const JobRequest& request, Start start, bool attached)
{
    const auto guard = m_spool.lock();
    auto record = recordFor(request);
    record.isAttached = attached;
    std::ranges::copy_if(currentEnvironment(), std::inserter(record.driverEnvironment, record.driverEnvironment.end()),
                         concernsDrivers);

    auto draft = m_spool.draft(record);
    Submission submission{record.id, lockFile(m_spool.outputOf(record.id))};
    if (start == Start::Now) {
        this->start(seatDraft(record, std::move(draft)));
    } else {
        m_spool.publishDraft(record.id, Stage::Queued);
        draft = {};
        advanceLocked();
    }
    return submission;
}

Jobs::Tenure Jobs::begin(const JobRequest& request)
{
    const auto guard = m_spool.lock();
    auto record = recordFor(request);
    auto draft = m_spool.draft(record);
    auto tenure = seatDraft(record, std::move(draft));
    m_board.supervisorOf(m_board.seat(tenure.claim.seat)) = getpid();
    return tenure;
}

std::vector<JobView> Jobs::list(bool withEnded) const
{
    // Read in the order that jobs move, so that one on the move is seen twice rather than not at all.
    auto queued = queueInOrder();
    auto running = m_spool.list(Stage::Running);
    auto ended = withEnded ? m_spool.list(Stage::Ended) : std::vector<JobRecord>{};
    std::ranges::reverse(ended);

    std::vector<JobView> views;
    for (auto& record : running) {
        if (std::ranges::count(ended, record.id, &JobRecord::id) == 0)
            views.push_back(viewOf(std::move(record), Stage::Running));
    }
    for (auto& record : queued) {
        if (std::ranges::count(running, record.id, &JobRecord::id)
                + std::ranges::count(ended, record.id, &JobRecord::id)
            == 0)
            views.push_back(viewOf(std::move(record), Stage::Queued));
    }
    for (auto& record : ended)
        views.push_back(viewOf(std::move(record), Stage::Ended));
    return views;
}

JobView Jobs::view(JobId id) const
{
    // One who was killed while moving a job has left it at two stages, and the later one counts.
    std::optional<JobView> latest;
    for (const auto stage : {Stage::Queued, Stage::Running, Stage::Ended}) {
        if (auto record = m_spool.find(stage, id))
            latest = viewOf(std::move(*record), stage);
    }
    if (!latest)
        throw badInput("there is no job {}; `gpuleash jobs` lists them", numberOf(id));
    return std::move(*latest);
}

JobView Jobs::viewOf(JobRecord record, Stage stage) const
{
    JobView view{.stage = stage, .cap = record.request.cap, .isPaused = stage == Stage::Queued && record.isHeld};
    if (const auto* seat = stage == Stage::Running ? m_board.seatOf(record.id) : nullptr) {
        view.status = seat->status.load();
        view.cap = seat->cap;
        view.isPaused = seat->paused;
        view.isCancelling = seat->cancelled;
        view.isLeashed = record.request.program.empty() || view.status.isLeashed;
        view.isIdle = !record.request.program.empty() && isProgramIdle(m_board, *seat, Clock::now());
        view.isPausedFromOutside = std::ranges::any_of(record.outerJobs, [&](const OuterJob& outer) {
            const auto* outerSeat = m_board.seatOf(outer.id);
            return outerSeat && outerSeat->paused;
        });
    } else if (record.report && record.report->attached) {
        view.isLeashed = record.report->dispatches > 0;
    }
    view.capInForce = {Cap::nearest(view.cap.percent()), view.cap.isAuto() ? CapReason::Alone : CapReason::Setting};
    if (view.cap.isAuto() && view.status.device) {
        const auto inForce = m_board.ledger(*view.status.device).load().capInForce(Clock::now(), true);
        view.capInForce = inForce.reason == CapReason::Others ? inForce : view.capInForce;
    }
    if (!view.isLeashed)
        view.capInForce = {Cap::off(), CapReason::NotLeashed};
    view.record = std::move(record);
    return view;
}

bool Jobs::setPaused(JobId id, bool paused)
{
    return steer(id, [&](JobRecord& record) { record.isHeld = paused; }, [&](Seat& seat) { seat.paused = paused; });
}

bool Jobs::setCap(JobId id, Cap cap)
{
    return steer(id, [&](JobRecord& record) { record.request.cap = cap; }, [&](Seat& seat) { seat.cap = cap; });
}

bool Jobs::cancel(JobId id)
{
    return steer(
        id,
        [](JobRecord& record) {
            record.report = Report::ofFailure(ExitStatus::Cancelled, "cancelled before it started");
        },
        [this](Seat& seat) {
            seat.cancelled = true;
            // A stopped one would never hear of it.
            if (const int supervisor = m_board.supervisorOf(seat))
                kill(supervisor, SIGCONT);
        });
}

bool Jobs::steer(JobId id, const std::function<void(JobRecord&)>& whenQueued,
                 const std::function<void(Seat&)>& whenRunning)
{
    const auto guard = m_spool.lock();
    auto job = view(id);
    if (job.stage == Stage::Ended)
        return false;
    if (job.stage == Stage::Queued) {
        whenQueued(job.record);
        if (job.record.report)
            end(job.record, *job.record.report);
        else
            m_spool.put(Stage::Queued, job.record);
    }
    // It can have been started in the meantime, if we have overstayed our lease.
    auto* seat = m_board.seatOf(id);
    if (seat) {
        whenRunning(*seat);
        // Others may be running inside it.
        m_board.ringAll();
    } else if (job.stage == Stage::Running && isLocked(m_spool.pathOf(Stage::Running, id))) {
        throw Error(ExitStatus::RunFailed,
                    "job {} runs under another XDG_RUNTIME_DIR or another version of GPU Leash; steer it from there",
                    numberOf(id));
    }
    advanceLocked();
    return seat || job.stage == Stage::Queued;
}

void Jobs::move(JobId id, int places)
{
    const auto guard = m_spool.lock();
    auto queue = queueInOrder();
    const auto from = std::ranges::find(queue, id, &JobRecord::id) - queue.begin();
    if (from == std::ssize(queue))
        return;
    const auto to = std::clamp<std::ptrdiff_t>(from + places, 0, std::ssize(queue) - 1);
    const int step = to < from ? -1 : 1;
    for (auto other = from; other != to;) {
        other += step;
        std::swap(queue[from].position, queue[other].position);
        m_spool.put(Stage::Queued, queue[other]);
    }
    m_spool.put(Stage::Queued, queue[from]);
}

bool Jobs::startNow(JobId id)
{
    const auto guard = m_spool.lock();
    const auto job = view(id);
    return job.stage == Stage::Queued && !job.record.report && startFromQueue(job.record);
}

void Jobs::advance()
{
    const auto guard = m_spool.lock();
    advanceLocked();
}

JobRecord Jobs::finish(JobRecord record, Report report)
{
    const auto guard = m_spool.lock();
    record = end(std::move(record), std::move(report));
    advanceLocked();
    return record;
}

bool Jobs::isAbandoned(const JobRecord& record) const
{
    return record.isAttached && !isLocked(m_spool.outputOf(record.id));
}

fs::path Jobs::journalOf(JobId id)
{
    return folders::runtime() / fmt::format("journal-{}", numberOf(id));
}

std::vector<JobRecord> Jobs::queueInOrder() const
{
    auto queue = m_spool.list(Stage::Queued);
    std::ranges::stable_sort(queue, {}, &JobRecord::position);
    return queue;
}

void Jobs::advanceLocked()
{
    bool isBusy = false;
    for (const auto& record : m_spool.list(Stage::Running)) {
        // Whoever was moving the job on may have been killed half way. Once the lock has gone, no report can follow.
        const bool isAlive = isLocked(m_spool.pathOf(Stage::Running, record.id));
        const auto ended = m_spool.find(Stage::Ended, record.id);
        if (isAlive && !ended)
            isBusy = isBusy || viewOf(record, Stage::Running).holdsQueue();
        else
            end(record,
                ended.value_or(record).report.value_or(
                    Report::ofFailure(ExitStatus::RunFailed, "the job's worker was killed")));
    }
    // Idle and paused jobs keep their seats.
    if (isBusy || m_spool.list(Stage::Running).size() >= seatCount)
        return;

    for (const auto& record : queueInOrder()) {
        try {
            if (record.report)
                end(record, *record.report);
            else if (!record.isHeld && startFromQueue(record))
                return;
        } catch (const Error& error) {
            end(record, Report::ofFailure(error.status(), error.what()));
        }
    }
}

bool Jobs::startFromQueue(const JobRecord& record)
{
    auto claim = seat(record);
    auto runningLock = m_spool.takeFromQueue(record.id);
    if (!runningLock)
        return false;
    start({record, std::move(claim), std::move(runningLock)});
    return true;
}

Board::SeatClaim Jobs::seat(const JobRecord& record)
{
    // This throws if the stored caps cannot be read, in which case the layer could only let launches through.
    if (!record.request.program.empty())
        m_board.ledgerOf("");
    auto claim = m_board.claimSeat(record.id, record.request.cap);
    if (!claim)
        throw Error(ExitStatus::RunFailed, "{} jobs are running already; use --queue", seatCount);
    return std::move(*claim);
}

Jobs::Tenure Jobs::seatDraft(const JobRecord& record, FileDescriptor draft)
{
    auto claim = seat(record);
    m_spool.publishDraft(record.id, Stage::Running);
    return {record, std::move(claim), std::move(draft)};
}

void Jobs::start(const Tenure& tenure)
{
    const auto& record = tenure.record;
    const bool isProgram = !record.request.program.empty();
    auto environment = currentEnvironment();
    std::erase_if(environment, concernsDrivers);
    // Our worker paces itself, and its record says which jobs it runs inside.
    environment.erase("GPULEASH_RUN_OPTIONS");
    environment.insert(record.driverEnvironment.begin(), record.driverEnvironment.end());
    const auto nothing = FileDescriptor::open("/dev/null", O_RDWR);
    const auto output = FileDescriptor::open(m_spool.outputOf(record.id), O_WRONLY | O_CREAT | O_APPEND);

    // The process that we start only forks the real worker, which so is nobody's child and can outlive us.
    Process starter({.program = folders::helper(isProgram ? "gpuleash-wrapper" : "gpuleash-worker"),
                     .arguments = {"job", std::to_string(numberOf(record.id)), std::to_string(tenure.claim.seat)},
                     .environment = environment,
                     .descriptors = {{STDIN_FILENO, nothing.number()},
                                     {STDOUT_FILENO, output.number()},
                                     {STDERR_FILENO, (isProgram ? output : nothing).number()},
                                     {seatLockDescriptor, tenure.claim.lock.number()},
                                     {runningLockDescriptor, tenure.runningLock.number()}},
                     .ownSession = true});
    // The worker stays in its process group.
    m_board.supervisorOf(m_board.seat(tenure.claim.seat)) = -starter.pid();
    while (!starter.waitUntil(Clock::now() + 100ms))
        starter.signal(SIGCONT);
}

JobRecord Jobs::end(JobRecord record, Report report)
{
    try {
        if (record.request.reportFile)
            replaceFile(*record.request.reportFile, dump(report, 2) + '\n');
    } catch (const Error& error) {
        addFailure(report, error.what());
    }
    // A wrapped program can leave processes behind, which nobody could resume.
    if (auto* left = m_board.seatOf(record.id)) {
        left->paused = false;
        left->wakeSignal.notify();
    }
    fs::remove(journalOf(record.id));
    earlyFindings::withdraw(numberOf(record.id));
    record.report = std::move(report);
    if (!record.isAttached)
        storedOutput::trim(m_spool.outputOf(record.id));
    if (!m_spool.put(Stage::Ended, record))
        addFailure(*record.report, m_spool.whyReportIsLost());
    m_spool.prune();
    return record;
}

} // namespace leash
