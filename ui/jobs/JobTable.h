#pragma once

#include "ui/jobs/JobModel.h"

#include <QTreeView>

namespace leash::ui {

/// The list of jobs. Its selection follows a job as that moves through the list.
class JobTable : public QTreeView {
    Q_OBJECT

public:
    explicit JobTable(JobModel& jobs);

    const JobView* selectedJob() const;

signals:
    void selectedJobChanged();

protected:
    void paintEvent(QPaintEvent* event) override;
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

private:
    void selectRow(int row);
    void restoreSelection();

    JobModel& m_jobs;
    std::optional<JobId> m_selected;
};

} // namespace leash::ui
