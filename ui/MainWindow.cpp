#include "ui/MainWindow.h"

#include "core/base/Folders.h"
#include "ui/base/Notice.h"
#include "ui/base/Pages.h"
#include "ui/base/Tabs.h"
#include "ui/desktop/Tray.h"
#include "ui/device/ResetNotice.h"
#include "ui/device/StatusLine.h"
#include "ui/device/TopBar.h"
#include "ui/editor/EditorPage.h"
#include "ui/graphs/Dashboard.h"
#include "ui/help/HelpMenu.h"
#include "ui/history/HistoryPage.h"
#include "ui/jobs/JobPanel.h"
#include "ui/launch/LaunchForm.h"
#include "ui/monitor/MonitorView.h"
#include "ui/results/ResultsPage.h"
#include "ui/sweep/SweepPage.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

constexpr int tileGap = 8;

/// The window manager adds its frame and title bar, whose size is not known until the window is shown.
constexpr QSize roomForFrame(24, 56);

std::optional<fs::path> droppedFile(const QDropEvent& event)
{
    const auto urls = event.mimeData()->urls();
    const auto jobFile = std::ranges::find_if(urls, [](const QUrl& url) { return url.fileName().endsWith(".toml"); });
    const auto url = jobFile == urls.end() ? urls.value(0) : *jobFile;
    return url.isLocalFile() ? std::optional(url.toLocalFile().toStdString()) : std::nullopt;
}

} // namespace

MainWindow::MainWindow(const std::optional<fs::path>& file, bool start, const Roots& roots)
    : m_settings(qtText((folders::config() / "window.ini").string()), QSettings::IniFormat)
    , m_monitor(m_board, m_settings.value("device").toString(), roots)
    , m_jobs(m_board)
{
    setAcceptDrops(true);
    setWindowIcon(QIcon(":/gpuleash.svg"));
    layOut();
    makeMenus();
    connect(m_form, &LaunchForm::opened, this,
            [this] { setWindowTitle(tr("%1 – GPU Leash").arg(qtText(m_form->path().filename().string()))); });
    restore();
    // Panels can take their time to answer.
    QTimer::singleShot(0, this, &MainWindow::makeTray);

    connect(m_form, &LaunchForm::runRequested, &m_jobs, &JobModel::submit);
    connect(m_form, &LaunchForm::runRequested, this, &MainWindow::save);
    // After a crash, the job with the unsaved text should be the one that opens.
    connect(m_form, &LaunchForm::opened, this, &MainWindow::save);
    // What is opened or run is in the Jobs view, whichever view the user did that from.
    connect(m_form, &LaunchForm::opened, m_showJobs, &QAction::trigger);
    connect(m_form, &LaunchForm::runRequested, m_showJobs, &QAction::trigger);
    for (const auto* action : m_pages->actions() + m_dashboard->zoomActions())
        connect(action, &QAction::triggered, m_showJobs, &QAction::trigger);
    // A window that is left open all day may be ended by a shutdown, and not closed.
    connect(m_views, &QStackedWidget::currentChanged, this, &MainWindow::save, Qt::QueuedConnection);
    connect(m_monitorView, &MonitorView::failed, this, &MainWindow::showFailure);
    connect(&m_jobs, &JobModel::failed, this, &MainWindow::showFailure);
    connect(&m_monitor, &Monitor::failed, this, &MainWindow::showFailure);
    connect(&m_monitor, &Monitor::wasReset, this,
            [this](const CardInfo& card, const Reset& reset) { showFailure(announceReset(card, reset, m_jobs)); });

    if (file)
        m_form->open(*file);
    else if (start)
        m_form->openFirstExample();
    if (start)
        m_form->run();
}

MainWindow::~MainWindow()
{
    m_tray.reset();
    // The widgets refer to members, which would otherwise go first.
    delete takeCentralWidget();
}

void MainWindow::layOut()
{
    m_topBar = new TopBar(m_monitor, m_jobs);
    m_failure = new Notice("failure");
    m_views = new TabbedStack;
    m_showJobs = m_views->addPage(makeJobsView(), "jobsView", tr("Jobs"), {tr("Ctrl+J")});
    m_monitorView = new MonitorView(m_monitor, m_jobs);
    m_showMonitor = m_views->addPage(m_monitorView, "monitorView", tr("Monitor"), {tr("Ctrl+M"), tr("Alt+N")});
    m_splitters["splitters/monitor"] = m_monitorView;
    for (const auto& [key, splitter] : m_splitters) {
        splitter->setHandleWidth(tileGap);
        splitter->setChildrenCollapsible(false);
    }

    auto* status = new StatusLine(m_monitor, m_jobs, *m_dashboard);
    connect(m_showJobs, &QAction::toggled, status, &QWidget::setVisible);
    auto* controls = new QHBoxLayout;
    controls->setSpacing(14);
    controls->addLayout(m_views->tabRow());
    controls->addWidget(m_topBar, 1);
    auto* header = new Tile;
    auto* headerColumn = new QVBoxLayout(header);
    headerColumn->setContentsMargins(10, 7, 10, 7);
    headerColumn->setSpacing(6);
    headerColumn->addLayout(controls);
    headerColumn->addWidget(status);

    setCentralWidget(new QWidget);
    auto* column = new QVBoxLayout(centralWidget());
    column->setContentsMargins(tileGap, tileGap, tileGap, tileGap);
    column->setSpacing(tileGap);
    column->addWidget(m_failure);
    column->addWidget(header);
    column->addWidget(m_views, 1);
}

QWidget* MainWindow::makeJobsView()
{
    m_form = new LaunchForm(m_monitor);
    m_dashboard = new Dashboard(m_monitor, m_jobs);
    m_jobPanel = new JobPanel(m_jobs, m_monitor);
    makePages();

    auto* across = new QSplitter;
    across->addWidget(m_form);
    across->addWidget(m_pages);
    across->setStretchFactor(1, 1);
    across->setSizes({fontMetrics().horizontalAdvance('0') * 42, 1});
    auto* down = new QSplitter(Qt::Vertical);
    down->addWidget(across);
    down->addWidget(m_jobPanel);
    down->setSizes({7600, 2400});
    down->setFocusProxy(m_form);
    m_splitters = {{"splitters/form", across}, {"splitters/jobs", down}, {"splitters/details", m_jobPanel}};
    return down;
}

void MainWindow::makePages()
{
    m_pages = new Pages;
    m_editor = new EditorPage(*m_form, m_jobs);
    auto* results = new ResultsPage(m_jobs);
    auto* history = new HistoryPage(m_jobs);
    auto* sweep = new SweepPage(m_jobs, *m_form);
    m_pages->addPage(m_dashboard, "graphs", tr("Graphs"), tr("Ctrl+G"));
    auto* editorTab = m_pages->addSidePage(m_editor, "editor", tr("Editor"), tr("Ctrl+E"));
    auto* resultsTab = m_pages->addPage(results, "results", tr("Results"), tr("Ctrl+R"));
    m_pages->addPage(history, "history", tr("History"), tr("Ctrl+H"));
    auto* sweepTab = m_pages->addPage(sweep, "sweep", tr("Sweep"), tr("Ctrl+Shift+W"));

    connect(m_editor, &EditorPage::badgeChanged, editorTab,
            [editorTab](const QString& badge) { editorTab->setText((tr("Editor") + "  " + badge).trimmed()); });
    connect(m_editor, &EditorPage::needsAttention, editorTab, &QAction::trigger);
    connect(m_form, &LaunchForm::created, editorTab, &QAction::trigger);
    connect(m_jobPanel, &JobPanel::selected, results, &ResultsPage::display);
    connect(history, &HistoryPage::openRequested, m_form, qOverload<const JobRequest&>(&LaunchForm::open));
    connect(sweep, &SweepPage::buffersWanted, m_jobPanel, &JobPanel::select);
    connect(sweep, &SweepPage::buffersWanted, resultsTab, &QAction::trigger);
    // A sweep runs the files as they are on disk.
    connect(sweepTab, &QAction::triggered, m_editor->saveAction(), &QAction::trigger);
}

void MainWindow::makeTray()
{
    m_tray = std::make_unique<Tray>(m_monitor, m_jobs, m_topBar->pauseAllAction());
    m_tray->setParent(this);
    connect(m_tray.get(), &Tray::windowWanted, &m_closeHandler, &CloseHandler::comeBack);
    connect(m_tray.get(), &Tray::quitWanted, &m_closeHandler, &CloseHandler::quit);
    m_tray->show();
}

void MainWindow::makeMenus()
{
    auto* file = menuBar()->addMenu(tr("&File"));
    file->addActions(m_form->actions());
    file->insertAction(m_form->findChild<QAction*>("saveJob"), m_editor->saveAction());
    file->addAction(tr("Programs that are &always leashed"), this, [this] {
        m_showMonitor->trigger();
        m_monitorView->alwaysAction()->trigger();
    });
    file->addSeparator();
    file->addAction(tr("&Quit"), tr("Ctrl+Q"), &m_closeHandler, &CloseHandler::quit);

    menuBar()->addMenu(tr("&Edit"))->addActions(m_editor->actions());

    auto* job = menuBar()->addMenu(tr("&Job"));
    job->addActions(m_jobPanel->actions());
    job->addSeparator();
    job->addAction(m_topBar->pauseAllAction());
    job->addAction(&m_notifier);

    auto* view = menuBar()->addMenu(tr("&View"));
    view->addActions(m_views->tabs());
    view->addSeparator();
    view->addActions(m_pages->actions());
    view->addSeparator();
    view->addActions(m_dashboard->zoomActions());
    view->addActions(m_dashboard->actions());
    view->addSeparator();
    view->addActions(m_themes.actions());

    menuBar()->addMenu(new HelpMenu(this, [this] { return helpTopic(); }));
}

QString MainWindow::helpTopic() const
{
    const QMap<QString, QString> topics{
        {"editor", "editor.md"}, {"results", "editor.md#results"}, {"history", "history.md"}, {"sweep", "sweeps.md"}};
    return m_showMonitor->isChecked() ? "monitor.md" : topics.value(m_pages->currentName(), "window.md");
}

void MainWindow::showFailure(const QString& message)
{
    m_failure->say(message, Tone::Bad);
}

void MainWindow::restore()
{
    if (!restoreGeometry(m_settings.value("geometry").toByteArray()))
        resize(QSize(1280, 800).boundedTo(screen()->availableSize() - roomForFrame));
    for (const auto& [key, splitter] : m_splitters)
        splitter->restoreState(m_settings.value(key).toByteArray());
    m_dashboard->setZoom(m_settings.value("zoom").toInt());
    m_themes.setTheme(static_cast<Theme>(m_settings.value("theme").toInt()));
    m_notifier.setChecked(m_settings.value("notify", true).toBool());
    m_pages->restore(m_settings);
    m_editor->restore(m_settings);
    m_form->restore(m_settings);
    // Keys and the wheel should not change the device or the cap before the user has gone there.
    m_form->setFocus();
    m_monitorView->restore(m_settings);
    if (m_settings.value("view").toString() == m_showMonitor->objectName())
        m_showMonitor->trigger();
}

void MainWindow::save()
{
    m_settings.setValue("geometry", saveGeometry());
    for (const auto& [key, splitter] : m_splitters)
        m_settings.setValue(key, splitter->saveState());
    m_settings.setValue("zoom", m_dashboard->zoom());
    m_settings.setValue("theme", static_cast<int>(m_themes.theme()));
    if (const auto* device = m_monitor.device())
        m_settings.setValue("device", Monitor::nameOf(*device));
    m_settings.setValue("notify", m_notifier.isChecked());
    m_settings.setValue("view", m_views->currentName());
    m_monitorView->save(m_settings);
    m_pages->save(m_settings);
    m_editor->save(m_settings);
    m_form->save(m_settings);
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    save();
    event->setAccepted(m_closeHandler.mayClose());
    if (event->isAccepted())
        emit closed();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    if (droppedFile(*event)) {
        event->setDropAction(Qt::CopyAction);
        event->accept();
    }
}

void MainWindow::dropEvent(QDropEvent* event)
{
    if (const auto file = droppedFile(*event))
        m_form->open(*file);
}

} // namespace leash::ui
