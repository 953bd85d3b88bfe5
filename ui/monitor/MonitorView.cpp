#include "ui/monitor/MonitorView.h"

#include "ui/always/AlwaysList.h"
#include "ui/base/Tabs.h"
#include "ui/jobs/JobCapPopup.h"
#include "ui/monitor/CardList.h"
#include "ui/monitor/ProcessTable.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

constexpr Duration monitorPeriod = 950ms;

} // namespace

MonitorView::MonitorView(Monitor& monitor, JobModel& jobs)
    : QSplitter(Qt::Vertical)
    , m_monitor(monitor)
    , m_jobs(jobs)
    , m_cards(new CardList(monitor))
    , m_processes(new ProcessTable(monitor, jobs))
    , m_always(new AlwaysList)
    , m_tables(new TabbedStack)
{
    makeProcessActions();
    addWidget(m_cards);
    addWidget(makeTables());
    setSizes({6900, 3100});
    setFocusProxy(m_tables);

    connect(&monitor, &Monitor::collected, this, [this] {
        if (Clock::now() >= m_due)
            redraw();
    });
    connect(&monitor, &Monitor::deviceChanged, this, [this] { m_due = {}; });
    connect(&monitor, &Monitor::capChanged, this, [this] { m_due = {}; });
    connect(m_processes, &ProcessTable::selectedRowChanged, this, [this] {
        showSelection();
        m_due = {};
    });
    connect(m_always, &AlwaysList::listed, m_processes, &ProcessTable::setAlwaysLeashed);
    connect(m_always, &AlwaysList::added, m_showAlways, &QAction::trigger);
    connect(m_always, &AlwaysList::failed, this, &MonitorView::failed);
    showSelection();
}

void MonitorView::makeProcessActions()
{
    m_capProcess = makeAction(this, "capProcess", tr("Its cap…"), {});
    m_capProcess->setToolTip(tr("Change the cap of the job that this process belongs to"));
    connect(m_capProcess, &QAction::triggered, this, [this] {
        const auto row = m_processes->visualItemRect(m_processes->currentItem());
        if (const auto* job = selectedJob())
            popUpJobCap(this, m_jobs, *job, m_processes->viewport()->mapToGlobal(row.bottomLeft()));
    });
    m_leashProcess = makeAction(this, "leashProcess", tr("Always leash…"), {});
    m_leashProcess->setToolTip(tr("Have the selected process's program start leashed from now on"));
    connect(m_leashProcess, &QAction::triggered, this, [this] {
        if (const auto* row = m_processes->selectedRow())
            m_always->offerFor(row->use, m_monitor.roots().proc);
    });
    m_processes->addActions({m_capProcess, m_leashProcess});
    connect(m_processes, &QTreeWidget::itemActivated, this,
            [this] { (m_capProcess->isEnabled() ? m_capProcess : m_leashProcess)->trigger(); });
}

QWidget* MonitorView::makeTables()
{
    m_tables->addPage(m_processes, "processes", tr("Processes"));
    m_showAlways = m_tables->addPage(m_always, "always", tr("Always leashed"));
    m_tables->setFocusProxy(m_processes);

    auto* header = new QHBoxLayout;
    header->addLayout(m_tables->tabRow());
    header->addSpacing(16);
    for (auto* table : QWidgetList{m_processes, m_always}) {
        for (auto* action : table->actions()) {
            auto* button = buttonFor(action);
            header->addWidget(button);
            if (table != m_tables->currentWidget())
                button->hide();
            connect(m_tables, &QStackedWidget::currentChanged, button,
                    [this, button, table] { button->setVisible(table == m_tables->currentWidget()); });
        }
    }
    header->addStretch();
    header->addWidget(new Label(tr("Graphs of the last"), Tone::Muted));
    for (const auto& text : {tr("1 min"), tr("10 min"), tr("1 h")}) {
        auto* action = m_ranges.addAction(makeAction(this, "monitorRange", text, {}));
        action->setCheckable(true);
        auto* button = buttonFor(action);
        button->setAutoRaise(true);
        header->addWidget(button);
    }
    m_ranges.actions().constFirst()->setChecked(true);
    connect(&m_ranges, &QActionGroup::triggered, this, &MonitorView::redraw);

    auto* tile = new Tile;
    auto* column = new QVBoxLayout(tile);
    column->setContentsMargins(10, 5, 10, 6);
    column->setSpacing(4);
    column->addLayout(header);
    column->addWidget(m_tables);
    return tile;
}

bool MonitorView::event(QEvent* event)
{
    // The list may have been changed from a terminal.
    if (event->type() == QEvent::Show || event->type() == QEvent::WindowActivate)
        m_always->reload();
    if (event->type() == QEvent::Show || event->type() == QEvent::PaletteChange)
        QTimer::singleShot(0, this, &MonitorView::redraw);
    return QSplitter::event(event);
}

void MonitorView::redraw()
{
    if (!isOnScreen(*this))
        return;
    const auto now = Clock::now();
    m_due = now + monitorPeriod;
    const Span view{now - Trend::reaches.at(m_ranges.actions().indexOf(m_ranges.checkedAction())), now};
    m_processes->display(view);
    const auto* selected = m_processes->selectedRow();
    m_cards->display(view, selected ? std::optional(selected->key) : std::nullopt);
    showSelection();
}

const JobView* MonitorView::selectedJob() const
{
    const auto* row = m_processes->selectedRow();
    return row && row->use.job ? m_jobs.find(*row->use.job) : nullptr;
}

void MonitorView::showSelection()
{
    const auto* job = selectedJob();
    m_capProcess->setEnabled(job && job->stage == Stage::Running);
    m_leashProcess->setEnabled(m_processes->selectedRow() && !(job && job->record.request.program.empty()));
}

void MonitorView::save(QSettings& settings) const
{
    settings.setValue("monitor/range", m_ranges.actions().indexOf(m_ranges.checkedAction()));
    m_processes->save(settings);
}

void MonitorView::restore(const QSettings& settings)
{
    m_ranges.actions().value(settings.value("monitor/range").toInt(), m_ranges.checkedAction())->setChecked(true);
    m_processes->restore(settings);
}

} // namespace leash::ui
