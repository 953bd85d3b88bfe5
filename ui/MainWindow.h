#pragma once

#include "ui/base/ThemeChooser.h"
#include "ui/desktop/CloseHandler.h"
#include "ui/desktop/EndNotifier.h"
#include "ui/device/Monitor.h"
#include "ui/jobs/JobModel.h"

#include <QMainWindow>
#include <QSettings>

class QSplitter;

namespace leash::ui {

class Dashboard;
class EditorPage;
class JobPanel;
class LaunchForm;
class MonitorView;
class Notice;
class Pages;
class TabbedStack;
class TopBar;
class Tray;

/// Puts the parts together, and remembers how the user left them.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// Opens `file`, or else the last job. With `start` it runs the file, or else the first example.
    explicit MainWindow(const std::optional<fs::path>& file = {}, bool start = false, const Roots& roots = {});
    ~MainWindow() override;

    Monitor& monitor() { return m_monitor; }
    JobModel& jobs() { return m_jobs; }

signals:
    void closed();

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void layOut();
    QWidget* makeJobsView();
    void makePages();
    void makeTray();
    void makeMenus();
    QString helpTopic() const;
    void showFailure(const QString& message);
    void restore();
    void save();

    QSettings m_settings;
    Board m_board;
    Monitor m_monitor;
    JobModel m_jobs;
    ThemeChooser m_themes{this};
    CloseHandler m_closeHandler{*this, m_jobs};
    EndNotifier m_notifier{m_jobs, this};
    std::unique_ptr<Tray> m_tray;
    TabbedStack* m_views = nullptr;
    QAction* m_showJobs = nullptr;
    QAction* m_showMonitor = nullptr;
    MonitorView* m_monitorView = nullptr;
    TopBar* m_topBar = nullptr;
    LaunchForm* m_form = nullptr;
    Dashboard* m_dashboard = nullptr;
    JobPanel* m_jobPanel = nullptr;
    EditorPage* m_editor = nullptr;
    Pages* m_pages = nullptr;
    Notice* m_failure = nullptr;
    std::map<QString, QSplitter*> m_splitters; // by their keys in the settings
};

} // namespace leash::ui
