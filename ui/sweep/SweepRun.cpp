#include "ui/sweep/SweepRun.h"

#include "core/base/Folders.h"
#include "core/history/store/History.h"
#include "ui/base/Widgets.h"

namespace leash::ui {
namespace {

fs::path lastSweepFile()
{
    return folders::state() / "last-sweep";
}

/// Without the file, the sweep is only forgotten sooner.
void keepSweep(const sweep::Sweep& sweep)
{
    failureOf([&] { replaceFile(lastSweepFile(), sweep.encode()); });
}

/// A run that cannot be queued has failed, with the reason.
sweep::Sweep queueRuns(sweep::Sweep sweep)
{
    for (std::size_t round = 0; round < sweep.runsOfEach(); ++round) {
        for (auto& point : sweep.points) {
            auto& run = point.runs[round];
            if (run.job || run.report)
                continue;
            try {
                Board board;
                run.job = Jobs(board).submit(point.request, Jobs::Start::InTurn).id;
            } catch (const std::exception& error) {
                run.report = Report::ofFailure(ExitStatus::RunFailed, error.what());
            }
        }
    }
    keepSweep(sweep);
    return sweep;
}

/// Nothing if it has yet to end. The queue forgets a job long before the history does.
std::optional<Report> reportOfJob(JobId id, const Jobs& jobs)
{
    std::optional<Report> report;
    if (failureOf([&] { report = jobs.view(id).record.report; })
        && (failureOf([&] { report = history::History().load(id).job.report; }) || !report))
        return Report::ofFailure(ExitStatus::Cancelled, "its job has been forgotten");
    return report;
}

} // namespace

SweepRun::SweepRun(JobModel& jobs, sweep::Sweep sweep)
    : m_jobs(jobs)
    , m_sweep(std::move(sweep))
{
    connect(&jobs, &JobModel::refreshed, this, &SweepRun::follow);
    const auto adopt = [this](sweep::Sweep queued) {
        m_sweep = std::move(queued);
        m_isQueueing = false;
        follow();
        emit changed();
    };
    runInBackground(this, std::bind_front(queueRuns, m_sweep), adopt, m_disk);
}

std::optional<sweep::Sweep> SweepRun::findLast()
try {
    auto sweep = sweep::Sweep::decode(readFile(lastSweepFile()));
    Board board;
    const Jobs jobs(board);
    for (auto& point : sweep.points) {
        for (auto& run : point.runs) {
            if (!run.report)
                run.report = reportOfJob(run.job.value(), jobs);
        }
    }
    return sweep;
} catch (const std::exception&) {
    return std::nullopt;
}

std::size_t SweepRun::runsLeft() const
{
    std::size_t left = 0;
    for (const auto& point : m_sweep.points)
        left += std::ranges::count_if(point.runs, [](const sweep::Run& run) { return !run.report; });
    return left;
}

QString SweepRun::activityOf(const sweep::Point& point) const
{
    const auto next = std::ranges::find_if(point.runs, [](const sweep::Run& run) { return !run.report; });
    if (next == point.runs.end())
        return {};
    const auto row = next->job ? m_jobs.rowOf(*next->job) : std::nullopt;
    if (!row)
        return tr("queued");
    const auto& job = m_jobs.jobs().at(*row);
    return qtText(job.activity()) + (job.progress() > 0 ? QString(", %1 %").arg(std::floor(job.progress() * 100)) : "");
}

void SweepRun::cancel()
{
    m_isCancelled = true;
    follow();
}

void SweepRun::follow()
{
    if (m_isQueueing || isOver())
        return;
    for (auto& point : m_sweep.points) {
        for (auto& run : point.runs) {
            if (const auto row = run.report ? std::nullopt : m_jobs.rowOf(run.job.value()))
                run.report = m_jobs.jobs().at(*row).record.report;
        }
    }
    cancelUnwanted();
    if (isOver())
        m_disk.start([sweep = m_sweep] { keepSweep(sweep); });
    emit changed();
}

void SweepRun::cancelUnwanted()
{
    // From the back, so that stopping one does not start the next.
    std::set<JobId, std::greater<>> ids;
    for (const auto& point : m_sweep.points) {
        for (const auto& run : point.runs) {
            if (!run.report && (m_isCancelled || point.hasFailed()) && m_cancelled.insert(run.job.value()).second)
                ids.insert(*run.job);
        }
    }
    if (ids.empty())
        return;
    const auto cancelJobs = [ids] {
        Board board;
        Jobs jobs(board);
        for (const auto id : ids)
            jobs.cancel(id);
    };
    tryInBackground(this, cancelJobs, [] {}, [this](const QString& message) { emit failed(message); }, m_disk);
}

} // namespace leash::ui
