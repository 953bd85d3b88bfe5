#include "ui/MainWindow.h"

#include "core/base/Folders.h"
#include "ui/device/CardTree.h"
#include "ui/device/ResetNotice.h"
#include "ui/device/StatusLine.h"
#include "ui/device/TopBar.h"
#include "ui/graphs/Dashboard.h"
#include "ui/jobs/JobPanel.h"
#include "ui/launch/LaunchForm.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

constexpr int tileGap = 8;

} // namespace

MainWindow::MainWindow(const std::optional<fs::path>& file, bool start, const Roots& roots)
    : m_settings(qtText((folders::config() / "window.ini").string()), QSettings::IniFormat)
    , m_monitor(m_board, m_settings.value("device").toString(), roots)
    , m_jobs(m_board)
{
    setWindowTitle(tr("GPU Leash"));
    setWindowIcon(QIcon(":/gpuleash.svg"));
    layOut();
    makeMenus();
    restore();

    connect(m_form, &LaunchForm::runRequested, &m_jobs, &JobModel::submit);
    connect(m_form, &LaunchForm::runRequested, this, &MainWindow::save);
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
    // The widgets refer to members, which would otherwise go first.
    delete takeCentralWidget();
}

void MainWindow::layOut()
{
    m_topBar = new TopBar(m_monitor, m_jobs);
    m_form = new LaunchForm(m_monitor);
    m_dashboard = new Dashboard(m_monitor, m_jobs);
    m_jobPanel = new JobPanel(m_jobs, new CardTree(m_monitor, m_jobs));

    auto* header = new Tile;
    auto* headerColumn = new QVBoxLayout(header);
    headerColumn->setContentsMargins(12, 8, 10, 8);
    headerColumn->setSpacing(tileGap);
    headerColumn->addWidget(m_topBar);
    headerColumn->addWidget(new StatusLine(m_monitor, m_jobs, *m_dashboard));

    auto* across = new QSplitter;
    across->addWidget(m_form);
    across->addWidget(m_dashboard);
    across->setStretchFactor(1, 1);
    across->setSizes({fontMetrics().horizontalAdvance('0') * 42, 1});
    auto* down = new QSplitter(Qt::Vertical);
    down->addWidget(across);
    down->addWidget(m_jobPanel);
    down->setSizes({7200, 2800});
    m_splitters = {{"splitters/form", across}, {"splitters/jobs", down}, {"splitters/details", m_jobPanel}};
    for (const auto& [key, splitter] : m_splitters) {
        splitter->setHandleWidth(tileGap);
        splitter->setChildrenCollapsible(false);
    }

    setCentralWidget(new QWidget);
    auto* column = new QVBoxLayout(centralWidget());
    column->setContentsMargins(tileGap, tileGap, tileGap, tileGap);
    column->setSpacing(tileGap);
    column->addWidget(makeBanner());
    column->addWidget(header);
    column->addWidget(down, 1);
    // Keys and the wheel should not change the device or the cap before the user has gone there.
    m_form->setFocus();
}

QWidget* MainWindow::makeBanner()
{
    m_failure = new Label({}, Tone::Bad);
    m_failure->setObjectName("failure");
    m_failure->setWordWrap(true);
    m_failure->setTextInteractionFlags(Qt::TextSelectableByMouse);
    auto* dismiss = new QPushButton(tr("Dis&miss"));
    auto* banner = new Tile;
    auto* row = new QHBoxLayout(banner);
    row->addWidget(m_failure, 1);
    row->addWidget(dismiss);
    banner->hide();
    connect(dismiss, &QPushButton::clicked, banner, &QWidget::hide);
    return banner;
}

void MainWindow::makeMenus()
{
    auto* file = menuBar()->addMenu(tr("&File"));
    file->addActions(m_form->actions());
    file->addSeparator();
    file->addAction(tr("&Quit"), tr("Ctrl+Q"), this, &QWidget::close);

    auto* job = menuBar()->addMenu(tr("&Job"));
    job->addActions(m_jobPanel->actions());
    job->addSeparator();
    job->addAction(m_topBar->pauseAllAction());

    auto* view = menuBar()->addMenu(tr("&View"));
    view->addActions(m_dashboard->zoomActions());
    view->addSeparator();
    view->addActions(m_themes.actions());

    menuBar()->addMenu(tr("&Help"))->addAction(tr("&About GPU Leash"), this, [this] {
        QMessageBox::about(
            this, tr("About GPU Leash"),
            tr("GPU Leash %1\n\nRuns OpenCL work in short dispatches, under a cap on its share of the GPU. "
               "Jobs go on after this window is closed.\n\nGPL-3.0-or-later")
                .arg(GPULEASH_VERSION));
    });
}

void MainWindow::showFailure(const QString& message)
{
    m_failure->setText(message);
    m_failure->parentWidget()->show();
}

void MainWindow::restore()
{
    if (!restoreGeometry(m_settings.value("geometry").toByteArray()))
        resize(QSize(1280, 800).boundedTo(screen()->availableSize()));
    for (const auto& [key, splitter] : m_splitters)
        splitter->restoreState(m_settings.value(key).toByteArray());
    m_dashboard->setZoom(m_settings.value("zoom").toInt());
    m_themes.setTheme(static_cast<Theme>(m_settings.value("theme").toInt()));
    m_form->restore(m_settings);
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
    m_form->save(m_settings);
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    save();
    QMainWindow::closeEvent(event);
}

} // namespace leash::ui
