#pragma once

#include "ui/device/Monitor.h"
#include "ui/jobs/JobModel.h"

#include <QWidget>

class QComboBox;
class QSlider;
class QSpinBox;

namespace leash::ui {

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
    void showCap(Cap cap);
    void showJobs();

    Monitor& m_monitor;
    JobModel& m_jobs;
    QComboBox* m_devices;
    QSlider* m_slider;
    QSpinBox* m_number;
    QWidget* m_capControls = nullptr;
    std::map<Cap, QAction*> m_presets;
    QAction* m_pauseAll;
};

} // namespace leash::ui
