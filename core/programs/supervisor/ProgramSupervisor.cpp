#include "core/programs/supervisor/ProgramSupervisor.h"

#include "core/base/Cache.h"
#include "core/base/Folders.h"
#include "core/base/Text.h"
#include "core/cap/board/DispatchFeed.h"
#include "core/cap/ledger/DispatchStatistics.h"
#include "core/history/store/RecorderLink.h"
#include "core/jobs/queue/StoredOutput.h"
#include "core/kernel/model/KernelTool.h"
#include "core/monitor/keeper/CapKeeper.h"
#include "core/programs/link/FatalTwins.h"
#include "core/programs/link/Journal.h"
#include "core/programs/link/LayerSettings.h"
#include "core/programs/supervisor/ChildProgram.h"

#include <csignal>
#include <set>

namespace leash {
namespace {

constexpr Duration lookEvery = 20ms;

/// From SIGTERM to SIGKILL.
constexpr Duration timeToQuit = 2s;

/// A program can go on building for ever.
constexpr std::size_t mostBuildsReported = 1000;

KernelCounts& cleared(KernelCounts& counts)
{
    counts.clear();
    return counts;
}

/// A shell that started the program passes its signal on as a status.
bool isCrash(const Ending& ending)
{
    const int signal = ending.signal.value_or(ending.code.value_or(0) - 128);
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE || signal == SIGABRT
        || signal == SIGTRAP;
}

class ProgramSupervisor {
public:
    ProgramSupervisor(Board& board, const Spool& spool, const JobRecord& record, std::size_t seat)
        : m_board(board)
        , m_spool(spool)
        , m_id(record.id)
        , m_request(record.request)
        , m_outerJobs(record.outerJobs)
        , m_seatIndex(seat)
        , m_seat(board.seat(seat))
        , m_counts(cleared(board.counts(seat)))
        , m_feed(board, DispatchFeed::From::Now)
        , m_journal(Jobs::journalOf(m_id))
        , m_recorder(spool, m_id, seat)
        , m_program(m_request.program, environment(), m_request.outFolder)
        , m_keeper(board, seat)
    {
        m_report.attached = false;
        m_status.pid = m_program.pid();
        if (m_request.timeout)
            m_status.deadline = m_start + *m_request.timeout;
    }

    std::pair<Report, Ending> run()
    {
        std::optional<Ending> ending;
        while (!ending && !m_seat.cancelled && !hasTimedOut()) {
            gather();
            storedOutput::hollow(m_spool.outputOf(m_id));
            ending = m_program.waitFor(lookEvery);
        }
        if (ending)
            concludeFrom(*ending);
        else if (m_seat.cancelled)
            conclude(ExitStatus::Cancelled, "cancelled");
        else
            conclude(ExitStatus::TimedOut, "timed out after " + formatDuration(m_request.timeout.value_or(0ns)));
        if (!ending)
            ending = stop();
        gather();

        m_report.programStatus = ending->code.value_or(128 + ending->signal.value_or(0));
        m_report.wall = Clock::now() - m_start;
        const auto [findings, unchecked] = m_checker.finish();
        addFindings(findings);
        if (unchecked > 0)
            m_report.notes.push_back(formatCount(unchecked, "launch was", "launches were") + " not checked in time");
        m_report.setDispatches(m_statistics);
        takeCounts();
        if (isCrash(*ending))
            blameRunningTwins();
        for (const auto& [key, profile] : m_lessons)
            cache::store(key, profile);
        m_report.setCaps(m_board, m_seat, m_outerJobs);
        if (m_report.attached == false && !m_program.whyNotStarted())
            m_report.notes.emplace_back(
                "the layer was never attached, so nothing was on the leash: the program either did not use the GPU "
                "through an API that was leashed, or is out of reach, as with a loader of its own that ignores layers; "
                "`gpuleash doctor` can tell more");
        return {m_report, *ending};
    }

private:
    Environment environment() const
    {
        const bool needsSources = m_request.apis.contains(Api::OpenCl) && !m_request.keepsDriverVersion
            && m_request.cut.mostProtection != Protection::Whole;
        LayerSettings layerSettings{m_id,
                                    m_request.cap,
                                    m_outerJobs,
                                    m_request.cut,
                                    m_request.buildTimeout,
                                    m_request.guardsBuilds,
                                    needsSources ? currentDriverMark() : "",
                                    m_request.apis,
                                    m_request.holdsGraphics,
                                    Jobs::journalOf(m_id),
                                    folders::config()};
        // What the job that this one runs inside has on the leash must stay there.
        if (const auto outer = LayerSettings::ofThisProcess()) {
            layerSettings.apis.insert(outer->apis.begin(), outer->apis.end());
            layerSettings.holdsGraphics |= outer->holdsGraphics;
        }
        return layerSettings.addedTo(currentEnvironment());
    }

    bool hasTimedOut() const { return m_status.deadline && Clock::now() >= *m_status.deadline; }

    /// A launch that is cut off never completes, so a program that outlives SIGTERM cannot read half a result.
    Ending stop()
    {
        m_seat.cancelled = true;
        m_seat.wakeSignal.notify();
        m_program.signalAll(SIGTERM);
        m_program.signalAll(SIGCONT);
        const auto limit = Clock::now() + timeToQuit;
        for (;;) {
            const auto ending = m_program.waitFor(lookEvery);
            const auto now = Clock::now();
            const bool areAnyLeft = m_program.signalAll(now < limit ? 0 : SIGKILL);
            // One that is stuck in a driver may never go.
            if ((ending && !areAnyLeft) || now > limit + timeToQuit)
                return ending.value_or(Ending{.signal = SIGKILL});
        }
    }

    void conclude(ExitStatus status, std::optional<std::string> message)
    {
        m_report.exitStatus = status;
        m_report.message = std::move(message);
    }

    void concludeFrom(const Ending& ending)
    {
        if (ending.succeeded())
            conclude(ExitStatus::Done, std::nullopt);
        else
            conclude(ExitStatus::RunFailed, m_program.whyNotStarted().value_or(describeFailure(ending)));
    }

    void gather()
    {
        for (const auto& entry : m_journal.read())
            take(entry);
        for (const auto& record : m_feed.read()) {
            if ((record.payers >> m_seatIndex & 1) == 0)
                continue;
            m_statistics.add(record.span.length(), record.paid());
            m_status.device = record.device;
            if (record.job != m_id)
                takeInnerDispatch(record);
        }
        for (auto& [number, begun] : m_builds) {
            if (begun && Clock::now() - *begun > m_request.buildTimeout && !m_request.guardsBuilds) {
                begun.reset();
                warnOfSlowBuild();
            }
        }
        const auto phase = !m_builds.empty() ? Phase::Building : Phase::Dispatching;
        if (std::exchange(m_status.phase, phase) != phase)
            m_status.phaseSince = Clock::now();
        m_seat.status.update(0, [&](JobStatus& status) { status = m_status; });
    }

    void noteDevice(const std::string& name, const std::string& key, Duration slice)
    {
        m_status.isLeashed = true;
        if (!name.empty() && m_deviceKeys.insert(key).second) {
            m_status.deviceName = m_report.device += (m_report.device.empty() ? "" : " and ") + name;
            m_status.slice = slice;
        }
    }

    /// Of a job that runs inside this one.
    void takeInnerDispatch(const DispatchRecord& record)
    {
        m_report.attached = true;
        m_innerDispatches += record.piece.launches;
        m_report.innerJobs.insert(numberOf(record.job));
        // The seat still says whose it was if the job has just ended.
        for (std::size_t index = 0; m_deviceKeys.empty() && index < seatCount; ++index) {
            if (const auto& inner = m_board.seat(index); inner.job == record.job) {
                const auto status = inner.status.load();
                noteDevice(status.deviceName.str(), m_board.keyOf(record.device), status.slice);
            }
        }
    }

    void takeCounts()
    {
        m_report.dispatches = m_innerDispatches + m_counts.others().dispatches() - m_counts.others().shared;
        if (m_counts.others().launches() > 0)
            m_report.notes.push_back(fmt::format("only {} kernels were counted one by one", KernelCounts::capacity));
        for (auto& kernel : m_report.kernels) {
            if (const auto& counts = m_counts.of(kernel.name, kernel.api); &counts != &m_counts.others()) {
                kernel.launches = counts.launches();
                kernel.dispatches = counts.dispatches();
                kernel.trusted = counts.trustedLaunches;
                kernel.gpuTime = Duration(counts.nanoseconds);
                m_report.dispatches += kernel.dispatches - counts.shared;
            }
        }
    }

    void blameRunningTwins()
    {
        for (auto& kernel : m_report.kernels) {
            if (const std::uint64_t twin = m_counts.of(kernel.name, kernel.api).runningTwin) {
                fatalTwins::add(twin);
                kernel.reason = "the program died while this kernel ran in its rewritten form, which may be the cause; "
                                "the next run will do without that form";
            }
        }
    }

    void take(const JournalEntry& entry)
    {
        m_report.attached = true;
        m_report.usedHostClock |= entry.usedHostClock;
        if (entry.device)
            noteDevice(*entry.device, entry.deviceKey, entry.slice);
        for (const auto& news : entry.kernels) {
            const auto& kernel = m_report.add(news);
            m_status.kernel = kernel.name;
            m_status.protection = kernel.protection;
            m_status.reason = kernel.reason.value_or("");
        }
        for (const auto& note : entry.notes) {
            if (std::ranges::count(m_report.notes, note) == 0)
                m_report.notes.push_back(note);
        }
        addFindings(entry.findings);
        for (const auto& [name, source] : entry.sources)
            m_sources.try_emplace(name, std::make_shared<CheckedSource>(source));
        std::ranges::for_each(entry.checks, [&](const LaunchCheck& order) { check(order); });
        for (const auto& [key, profile] : entry.profiles)
            m_lessons[key] = profile;
        if (entry.buildBegun)
            m_builds[*entry.buildBegun] = Clock::now();
        if (entry.buildEnded)
            m_builds.erase(*entry.buildEnded);
        if (m_report.builds.size() < mostBuildsReported)
            m_report.builds.insert(m_report.builds.end(), entry.builds.begin(), entry.builds.end());
    }

    void check(LaunchCheck order)
    {
        const auto source = m_sources.find(order.sourceName);
        if (source == m_sources.end())
            return;
        order.source = source->second;
        const auto& [request, written, device] = *order.source;
        m_recorder.addSource(order.kernel.name + ".cl", written.empty() ? decodeRequest(request).source : written);
        if (const auto findings = order.recall())
            addFindings(*findings);
        else
            m_checker.add(std::move(order));
    }

    /// One for each cause, however many launches show it, or kernels that share the code.
    void addFindings(const std::vector<Finding>& findings)
    {
        for (const auto& finding : findings) {
            if (std::ranges::none_of(m_report.findings, [&](const Finding& known) {
                    return known.id == finding.id && known.remark.where.text() == finding.remark.where.text()
                        && (known.kernel == finding.kernel || known.remark.text == finding.remark.text);
                }))
                m_report.findings.push_back(finding);
        }
    }

    void warnOfSlowBuild()
    {
        if (std::exchange(m_hasWarnedOfSlowBuild, true))
            return;
        const auto& note = m_report.notes.emplace_back(
            fmt::format("one of the program's builds took over {}; if the driver's compiler hangs, try --guard-builds",
                        formatDuration(m_request.buildTimeout)));
        fmt::print(stderr, "gpuleash: warning: {}\n", note);
    }

    Board& m_board;
    const Spool& m_spool;
    JobId m_id;
    const JobRequest& m_request;
    const std::vector<OuterJob>& m_outerJobs;
    std::size_t m_seatIndex;
    Seat& m_seat;
    KernelCounts& m_counts;
    DispatchFeed m_feed;
    Journal m_journal;
    history::RecorderLink m_recorder; // before the program, or we would adopt it as one of its orphans
    Instant m_start = Clock::now();
    ChildProgram m_program;
    CapKeeper m_keeper;
    LaunchChecker m_checker;

    Report m_report;
    JobStatus m_status;
    DispatchStatistics m_statistics;
    std::uint64_t m_innerDispatches = 0;
    std::set<std::string> m_deviceKeys;
    std::map<std::string, std::shared_ptr<const CheckedSource>> m_sources;
    std::map<std::string, std::string> m_lessons;
    bool m_hasWarnedOfSlowBuild = false;
    std::map<std::uint64_t, std::optional<Instant>> m_builds; // under way, and since when, until warned of
};

} // namespace

std::string describeFailure(const Ending& ending)
{
    return fmt::format("the program ended: {}", ending.describe());
}

ProgramOutcome superviseProgram(Board& board, Jobs& jobs, const JobRecord& record, std::size_t seat)
{
    auto [report, ending] = ProgramSupervisor(board, jobs.spool(), record, seat).run();
    return {jobs.finish(record, std::move(report)), ending};
}

} // namespace leash
