#include "ui/jobs/JobPanel.h"

#include "ui/base/Widgets.h"

#include <QtWidgets>

namespace leash::ui {

JobPanel::JobPanel(JobModel& jobs, QWidget* cards)
    : m_jobs(jobs)
    , m_table(new JobTable(jobs))
    , m_details(new JobDetails)
{
    m_pause = addJobAction("pause", tr("&Pause"), tr("Ctrl+P"),
                           [this](const JobView& job) { m_jobs.setPaused(job.id(), !job.isPaused); });
    m_cancel = addJobAction("cancel", tr("&Cancel"), QKeySequence::Delete,
                            [this](const JobView& job) { m_jobs.cancel(job.id()); });
    m_moveUp = addJobAction("moveUp", tr("Move &up"), tr("Ctrl+Up"),
                            [this](const JobView& job) { m_jobs.move(job.id(), -1); });
    m_moveDown = addJobAction("moveDown", tr("Move &down"), tr("Ctrl+Down"),
                              [this](const JobView& job) { m_jobs.move(job.id(), +1); });
    m_pause->setToolTip(tr("Pause or resume (%1)").arg(m_pause->shortcut().toString(QKeySequence::NativeText)));
    // A stray Delete elsewhere in the window must not end a job.
    m_cancel->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    m_table->addActions(actions());

    auto* pages = new QStackedWidget;
    auto* tabs = new QButtonGroup(this);
    auto* header = new QHBoxLayout;
    for (const auto& [title, page] :
         {std::pair<QString, QWidget*>{tr("&Queue"), m_table}, {tr("GPUs a&nd processes"), cards}}) {
        auto* tab = new QToolButton;
        tab->setText(title);
        tab->setFont(scaledFont(1, QFont::DemiBold));
        tab->setAutoRaise(true);
        tab->setCheckable(true);
        tab->setChecked(page == m_table);
        tabs->addButton(tab, pages->addWidget(page));
        header->addWidget(tab);
    }
    connect(tabs, &QButtonGroup::idClicked, this, [pages](int page) {
        pages->setCurrentIndex(page);
        pages->currentWidget()->setFocus();
    });
    header->addStretch();
    for (auto* action : actions())
        header->addWidget(buttonFor(action));

    auto* list = new Tile;
    auto* listColumn = new QVBoxLayout(list);
    listColumn->setContentsMargins(12, 6, 10, 6);
    listColumn->addLayout(header);
    listColumn->addWidget(pages);
    auto* details = new Tile;
    auto* detailsColumn = new QVBoxLayout(details);
    detailsColumn->setContentsMargins(10, 8, 10, 6);
    detailsColumn->addWidget(m_details);
    addWidget(list);
    addWidget(details);
    setSizes({6000, 4000});

    connect(&jobs, &JobModel::refreshed, this, &JobPanel::showSelection);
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

void JobPanel::showSelection()
{
    const auto* job = m_table->selectedJob();
    const bool canSteer = job && job->stage != Stage::Ended && !job->isCancelling;
    const auto canSwapWith = [&](int direction) {
        if (!job || job->stage != Stage::Queued)
            return false;
        const int other = m_jobs.rowOf(job->id()).value() + direction;
        return other >= 0 && other < m_jobs.rowCount() && m_jobs.jobs().at(other).stage == Stage::Queued;
    };
    m_pause->setText(job && job->isPaused ? tr("&Resume") : tr("&Pause"));
    m_pause->setEnabled(canSteer);
    m_cancel->setEnabled(canSteer);
    m_moveUp->setEnabled(canSwapWith(-1));
    m_moveDown->setEnabled(canSwapWith(+1));
    if (job)
        m_details->display(*job, m_jobs.outputOf(job->id()));
    else
        m_details->displayNothing();
    emit selected(job);
}

} // namespace leash::ui
