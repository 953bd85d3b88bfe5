#pragma once

#include "ui/device/Monitor.h"
#include "ui/jobs/JobDetails.h"
#include "ui/jobs/JobTable.h"

#include <QSplitter>

namespace leash::ui {

/// The job list with its buttons, beside the selected job's details. Its actions() belong in the Job menu.
class JobPanel : public QSplitter {
    Q_OBJECT

public:
    JobPanel(JobModel& jobs, const Monitor& monitor);

    void select(const JobView& job);

signals:
    /// Also whenever the job may have changed. Null if there is none.
    void selected(const leash::JobView* job);

protected:
    bool event(QEvent* event) override;

private:
    QAction* addJobAction(const char* name, const QString& text, const QKeySequence& keys,
                          const std::function<void(const JobView&)>& act);
    void cancel(const JobView& job);
    void showSelection();

    JobModel& m_jobs;
    JobTable* m_table;
    JobDetails* m_details;
    QAction* m_pause = nullptr;
    QAction* m_cancel = nullptr;
    QAction* m_runNow = nullptr;
    QAction* m_cap = nullptr;
    QAction* m_moveUp = nullptr;
    QAction* m_moveDown = nullptr;
    Instant m_sharesDue;
};

} // namespace leash::ui
