#pragma once

#include "ui/device/Monitor.h"
#include "ui/jobs/JobModel.h"

#include <QMenu>
#include <QSystemTrayIcon>

namespace leash::ui {

/// An icon that shows the chosen device's cap, with a menu that sets it.
class Tray : public QSystemTrayIcon {
    Q_OBJECT

public:
    Tray(Monitor& monitor, const JobModel& jobs, QAction* pauseAll);

signals:
    void windowWanted();
    void quitWanted();

private:
    void refresh();

    Monitor& m_monitor;
    const JobModel& m_jobs;
    QMenu m_menu;
    std::map<Cap, QAction*> m_presets;
};

} // namespace leash::ui
