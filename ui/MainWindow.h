#pragma once

#include "ui/base/ThemeChooser.h"
#include "ui/device/Monitor.h"
#include "ui/jobs/JobModel.h"

#include <QMainWindow>
#include <QSettings>

class QSplitter;

namespace leash::ui {

class Dashboard;
class JobPanel;
class Label;
class LaunchForm;
class TopBar;

/// Puts the parts together, and remembers how the user left them.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// Opens `file`, or else the last job. With `start` it runs the file, or else the first example.
    explicit MainWindow(const std::optional<fs::path>& file = {}, bool start = false, const Roots& roots = {});
    ~MainWindow() override;

    Monitor& monitor() { return m_monitor; }
    JobModel& jobs() { return m_jobs; }

protected:
    void closeEvent(QCloseEvent* event) override;

private:
    void layOut();
    QWidget* makeBanner();
    void makeMenus();
    void showFailure(const QString& message);
    void restore();
    void save();

    QSettings m_settings;
    Board m_board;
    Monitor m_monitor;
    JobModel m_jobs;
    ThemeChooser m_themes{this};
    TopBar* m_topBar = nullptr;
    LaunchForm* m_form = nullptr;
    Dashboard* m_dashboard = nullptr;
    JobPanel* m_jobPanel = nullptr;
    Label* m_failure = nullptr;
    std::map<QString, QSplitter*> m_splitters; // by their keys in the settings
};

} // namespace leash::ui
