#pragma once

#include "core/history/sweep/Sweep.h"
#include "ui/jobs/JobModel.h"

#include <set>

namespace leash::ui {

/// Puts a sweep's jobs in the queue, which runs them one after another even if the window closes, and follows them. The
/// sweep is kept on disk, so that the next window has it too.
class SweepRun : public QObject {
    Q_OBJECT

public:
    /// It queues the runs that have neither a job nor a report.
    SweepRun(JobModel& jobs, sweep::Sweep sweep);

    /// The one that was run last, with what has become of its jobs since. Takes a while.
    static std::optional<sweep::Sweep> findLast();

    const sweep::Sweep& sweep() const { return m_sweep; }
    std::size_t runsLeft() const;
    bool isOver() const { return runsLeft() == 0; }

    /// "queued", "building", "running, 40 %" and the like, of the point's next run. Empty if all have ended.
    QString activityOf(const sweep::Point& point) const;

    /// Whether the queue still has its job.
    bool isListed(const sweep::Run& run) const { return run.job && m_jobs.rowOf(*run.job); }

    /// Those that have not ended.
    void cancel();

signals:
    void changed();
    void failed(const QString& message);

private:
    void follow();
    void cancelUnwanted();

    JobModel& m_jobs;
    sweep::Sweep m_sweep;
    bool m_isQueueing = true;
    bool m_isCancelled = false;
    std::set<JobId> m_cancelled;
    SerialPool m_disk;
};

} // namespace leash::ui
