#include "ui/sweep/SweepRun.h"

#include "ui/base/Background.h"
#include "ui/base/Widgets.h"

namespace leash::ui {
namespace {

/// A point that cannot be queued has failed, with the reason.
std::vector<sweep::Point> queuePoints(std::vector<sweep::Point> points)
{
    for (auto& point : points) {
        try {
            Board board;
            point.job = Jobs(board).submit(point.request, Jobs::Start::InTurn).id;
        } catch (const std::exception& error) {
            point.report = Report::ofFailure(ExitStatus::RunFailed, error.what());
        }
    }
    return points;
}

} // namespace

SweepRun::SweepRun(JobModel& jobs, sweep::Sweep sweep)
    : m_jobs(jobs)
    , m_sweep(std::move(sweep))
{
    connect(&jobs, &JobModel::refreshed, this, &SweepRun::follow);
    runInBackground(this, std::bind_front(queuePoints, m_sweep.points), [this](std::vector<sweep::Point> points) {
        m_sweep.points = std::move(points);
        m_isQueueing = false;
        if (m_isCancelled)
            cancel();
        follow();
        emit changed();
    });
}

bool SweepRun::isOver() const
{
    return std::ranges::all_of(m_sweep.points, [](const sweep::Point& point) { return point.report.has_value(); });
}

QString SweepRun::activityOf(const sweep::Point& point) const
{
    const auto row = point.job ? m_jobs.rowOf(*point.job) : std::nullopt;
    if (!row)
        return tr("queued");
    const auto& job = m_jobs.jobs().at(*row);
    return qtText(job.activity()) + (job.progress() > 0 ? QString(", %1 %").arg(std::floor(job.progress() * 100)) : "");
}

void SweepRun::cancel()
{
    m_isCancelled = true;
    if (m_isQueueing)
        return;
    // From the back, so that stopping one does not start the next.
    std::vector<JobId> ids;
    for (const auto& point : m_sweep.points) {
        if (!point.report)
            ids.insert(ids.begin(), point.job.value());
    }
    tryInBackground(
        this,
        [ids] {
            Board board;
            Jobs jobs(board);
            for (const auto id : ids)
                jobs.cancel(id);
        },
        [] {}, [this](const QString& message) { emit failed(message); });
}

void SweepRun::follow()
{
    if (m_isQueueing || isOver())
        return;
    for (auto& point : m_sweep.points) {
        if (const auto row = point.report ? std::nullopt : m_jobs.rowOf(point.job.value()))
            point.report = m_jobs.jobs().at(*row).record.report;
    }
    emit changed();
}

} // namespace leash::ui
