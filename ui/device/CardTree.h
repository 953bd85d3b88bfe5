#pragma once

#include "ui/device/Monitor.h"
#include "ui/jobs/JobModel.h"

#include <QTreeWidget>

namespace leash::ui {

/// Every card at once, each with the processes that use it. Activating a card chooses it for the graphs.
class CardTree : public QTreeWidget {
public:
    enum Section { Name, Busy, Memory, Temperature, Power, Notes };

    CardTree(Monitor& monitor, const JobModel& jobs);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();
    void showCard(QTreeWidgetItem& row, const Watched& hardware) const;
    void showProcess(QTreeWidgetItem& row, const Reading& reading, const ProcessUse& process) const;

    Monitor& m_monitor;
    const JobModel& m_jobs;
    Instant m_due;
};

} // namespace leash::ui
