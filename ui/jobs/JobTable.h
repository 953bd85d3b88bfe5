#pragma once

#include "ui/jobs/JobModel.h"

#include <QTreeView>

namespace leash::ui {

/// The list of jobs. Its selection follows a job as that moves through the list, and queued jobs can be dragged.
class JobTable : public QTreeView {
    Q_OBJECT

public:
    explicit JobTable(JobModel& jobs);

    const JobView* selectedJob() const;

    /// Opens a control under the selected job's cap.
    void editCap();

signals:
    void selectedJobChanged();

protected:
    void paintEvent(QPaintEvent* event) override;
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    struct Drag {
        JobId job{};
        int fromY = 0;
        std::optional<int> gap; // the row above which it would land, once it has moved
    };

    int gapAt(int y) const;
    void selectRow(int row);
    void restoreSelection();

    JobModel& m_jobs;
    std::optional<JobId> m_selected;
    std::optional<Drag> m_drag;
};

} // namespace leash::ui
