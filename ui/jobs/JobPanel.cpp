#include "ui/jobs/JobPanel.h"

#include "ui/base/Widgets.h"

#include <QtWidgets>

namespace leash::ui {

namespace {

/// Numbers that change faster than this cannot be read.
constexpr Duration listedSharePeriod = 450ms;

} // namespace

JobPanel::JobPanel(JobModel& jobs, const Monitor& monitor)
    : m_jobs(jobs)
    , m_table(new JobTable(jobs))
    , m_details(new JobDetails)
{
    m_pause = addJobAction("pause", tr("&Pause"), tr("Ctrl+P"),
                           [this](const JobView& job) { m_jobs.setPaused(job.id(), !job.isPaused); });
    m_cancel = addJobAction("cancel", tr("&Cancel"), QKeySequence::Delete, std::bind_front(&JobPanel::cancel, this));
    m_runNow = addJobAction("runNow", tr("Run no&w"), tr("Ctrl+Shift+Return"),
                            [this](const JobView& job) { m_jobs.startNow(job.id()); });
    m_cap = addJobAction("editCap", tr("Its &own cap…"), tr("Ctrl+K"), [this](const JobView&) { m_table->editCap(); });
    m_moveUp = addJobAction("moveUp", tr("Move &up"), tr("Ctrl+Up"),
                            [this](const JobView& job) { m_jobs.move(job.id(), -1); });
    m_moveDown = addJobAction("moveDown", tr("Move &down"), tr("Ctrl+Down"),
                              [this](const JobView& job) { m_jobs.move(job.id(), +1); });
    m_pause->setToolTip(tr("Pause or resume (%1)").arg(m_pause->shortcut().toString(QKeySequence::NativeText)));
    // A stray Delete elsewhere in the window must not end a job.
    m_cancel->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    m_table->addActions(actions());

    auto* title = Label::heading(tr("&Queue"));
    title->setBuddy(m_table);
    auto* header = new QHBoxLayout;
    header->addWidget(title, 1);
    for (auto* action : {m_runNow, m_pause, m_cancel, m_moveUp, m_moveDown})
        header->addWidget(buttonFor(action));

    auto* list = new Tile;
    auto* listColumn = new QVBoxLayout(list);
    listColumn->setContentsMargins(12, 6, 10, 6);
    listColumn->addLayout(header);
    listColumn->addWidget(m_table);
    auto* details = new Tile;
    auto* detailsColumn = new QVBoxLayout(details);
    detailsColumn->setContentsMargins(10, 8, 10, 6);
    detailsColumn->addWidget(m_details);
    addWidget(list);
    addWidget(details);
    setSizes({6700, 3300});

    connect(&jobs, &JobModel::refreshed, this, &JobPanel::showSelection);
    connect(&monitor, &Monitor::collected, this, [this, &monitor] {
        if (Clock::now() < m_sharesDue || !isOnScreen(*this))
            return;
        m_sharesDue = Clock::now() + listedSharePeriod;
        m_jobs.setShares(monitor.shares());
    });
    connect(m_table, &JobTable::selectedJobChanged, this, &JobPanel::showSelection);
    connect(m_details, &JobDetails::currentChanged, this, &JobPanel::showSelection);
    showSelection();
}

QAction* JobPanel::addJobAction(const char* name, const QString& text, const QKeySequence& keys,
                                const std::function<void(const JobView&)>& act)
{
    auto* action = makeAction(this, name, text, {keys});
    connect(action, &QAction::triggered, this, [this, act] {
        if (const auto* job = m_table->selectedJob())
            act(*job);
    });
    addAction(action);
    return action;
}

void JobPanel::select(const JobView& job)
{
    m_table->setCurrentIndex(m_jobs.index(m_jobs.rowOf(job.id()).value(), JobModel::NameSection));
}

void JobPanel::cancel(const JobView& job)
{
    const auto id = job.id();
    if (job.stage != Stage::Running || job.record.request.program.empty()) {
        m_jobs.cancel(id);
        return;
    }
    auto* box = new QMessageBox(QMessageBox::Warning, tr("End a program"), {}, QMessageBox::NoButton, this);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setTextFormat(Qt::PlainText);
    box->setText(tr("End %1?\n\nThe program and all that it has started are told to quit, and are killed 2 s later. "
                    "Whatever it has not saved is lost. To free the device for a while, pause it instead.")
                     .arg(qtText(job.record.request.name())));
    auto* end = box->addButton(tr("&End it"), QMessageBox::DestructiveRole);
    end->setObjectName("endProgram");
    auto* keep = box->addButton(tr("&Let it run"), QMessageBox::RejectRole);
    box->setDefaultButton(keep);
    box->setEscapeButton(keep);
    connect(end, &QPushButton::clicked, this, [this, id] { m_jobs.cancel(id); });
    box->open();
}

bool JobPanel::event(QEvent* event)
{
    if (event->type() == QEvent::Show || event->type() == QEvent::Hide)
        QTimer::singleShot(0, this, &JobPanel::showSelection);
    return QSplitter::event(event);
}

void JobPanel::showSelection()
{
    const auto* job = m_table->selectedJob();
    // Keys must not steer a job that the user cannot see.
    const bool canSteer = job && isVisible() && job->stage != Stage::Ended && !job->isCancelling;
    const auto canSwapWith = [&](int direction) {
        if (!canSteer || job->stage != Stage::Queued)
            return false;
        const int other = m_jobs.rowOf(job->id()).value() + direction;
        return other >= 0 && other < m_jobs.rowCount() && m_jobs.jobs().at(other).stage == Stage::Queued;
    };
    m_pause->setText(job && job->isPaused ? tr("&Resume") : tr("&Pause"));
    m_pause->setEnabled(canSteer);
    m_cancel->setEnabled(canSteer);
    m_cap->setEnabled(canSteer);
    m_runNow->setEnabled(canSteer && job->stage == Stage::Queued);
    m_moveUp->setEnabled(canSwapWith(-1));
    m_moveDown->setEnabled(canSwapWith(+1));
    if (job)
        m_details->display(*job, m_jobs.outputOf(job->id()));
    else
        m_details->displayNothing();
    emit selected(job);
}

} // namespace leash::ui
