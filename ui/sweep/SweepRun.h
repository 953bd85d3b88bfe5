#pragma once

#include "core/history/sweep/Sweep.h"
#include "ui/jobs/JobModel.h"

namespace leash::ui {

/// Puts a sweep's jobs in the queue, which runs them one after another even if the window closes, and follows them.
class SweepRun : public QObject {
    Q_OBJECT

public:
    SweepRun(JobModel& jobs, sweep::Sweep sweep);

    const sweep::Sweep& sweep() const { return m_sweep; }
    bool isOver() const;

    /// "queued", "building", "running, 40 %" and the like, for a point that has not ended.
    QString activityOf(const sweep::Point& point) const;

    /// Those that have not ended.
    void cancel();

signals:
    void changed();
    void failed(const QString& message);

private:
    void follow();

    JobModel& m_jobs;
    sweep::Sweep m_sweep;
    bool m_isQueueing = true;
    bool m_isCancelled = false;
};

} // namespace leash::ui
