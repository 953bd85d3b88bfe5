#pragma once

#include "ui/device/Monitor.h"
#include "ui/jobs/JobModel.h"

#include <QWidget>

class QComboBox;

namespace leash::ui {

class CapControl;

/// The device, its cap, and the button that pauses everything.
class TopBar : public QWidget {
    Q_OBJECT

public:
    TopBar(Monitor& monitor, JobModel& jobs);

    QAction* pauseAllAction() const { return m_pauseAll; }

private:
    QWidget* makeCapControls();
    QWidget* makeLimitsButton();
    void chooseEntry(int entry);
    void showDevices();
    void showCap();
    void showJobs();

    Monitor& m_monitor;
    JobModel& m_jobs;
    QComboBox* m_devices;
    CapControl* m_cap;
    QWidget* m_capControls = nullptr;
    QAction* m_pauseAll;
};

} // namespace leash::ui
