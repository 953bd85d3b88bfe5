#pragma once

#include "ui/jobs/JobModel.h"

#include <QFileSystemWatcher>

namespace leash::ui {

/// What happens when the window is closed on live jobs: the user is asked about them, and where there is a tray, the
/// program waits in it until they have ended or another window opens.
class CloseHandler : public QObject {
    Q_OBJECT

public:
    CloseHandler(QWidget& window, JobModel& jobs);

    /// For the window's closeEvent. If it may not close yet, it will be closed or hidden once the user has answered.
    bool mayClose();

    /// Closes without waiting in the tray.
    void quit();
    void comeBack();

private:
    void ask();
    void leave(bool jobsGoOn);
    void closeNow();

    QWidget& m_window;
    JobModel& m_jobs;
    QFileSystemWatcher m_otherWindows;
    bool m_isSettled = false;
    bool m_wantsQuit = false;
    bool m_isInTray = false;
};

} // namespace leash::ui
