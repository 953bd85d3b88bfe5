#include "ui/device/CardTree.h"

#include "core/base/Text.h"
#include "ui/graphs/SensorPanel.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

/// Rows that change places faster than this cannot be read.
constexpr Duration treePeriod = 950ms;

/// Rows are kept and filled anew, so that selection and scrolling stay as they are.
void resizeChildren(QTreeWidgetItem& parent, int count)
{
    while (parent.childCount() > count)
        delete parent.child(parent.childCount() - 1);
    while (parent.childCount() < count) {
        auto* row = new QTreeWidgetItem(&parent);
        row->setExpanded(true);
        row->setSizeHint(CardTree::Name, {0, row->treeWidget()->fontMetrics().height() + 8});
        for (const int section : {CardTree::Busy, CardTree::Memory, CardTree::Temperature, CardTree::Power})
            row->setTextAlignment(section, Qt::AlignRight | Qt::AlignVCenter);
    }
}

void setCells(QTreeWidgetItem& row, const QStringList& cells)
{
    for (int section = 0; section < cells.size(); ++section)
        row.setText(section, cells[section]);
    for (const int section : {CardTree::Name, CardTree::Notes})
        row.setToolTip(section, plainToolTip(cells[section].trimmed()));
}

} // namespace

CardTree::CardTree(Monitor& monitor, const JobModel& jobs)
    : m_monitor(monitor)
    , m_jobs(jobs)
{
    setAccessibleName(tr("Cards and their processes"));
    setFrameShape(QFrame::NoFrame);
    viewport()->setAutoFillBackground(false);
    setUniformRowHeights(true);
    setExpandsOnDoubleClick(false);
    setIconSize(QSize(2, 2) * fontMetrics().height() / 3);
    setHeaderLabels({tr("Card and process"), tr("Busy"), tr("Memory"), tr("Temp"), tr("Power"), tr("Notes")});
    header()->setSectionsMovable(false);
    for (const auto& [section, widest] : {std::pair{Name, "AMD Radeon RX 7900 XTX 8888"},
                                          {Busy, "100 %"},
                                          {Memory, "88.8 GiB"},
                                          {Temperature, "888 °C"},
                                          {Power, "8888 W"}})
        header()->resizeSection(section, fontMetrics().horizontalAdvance(widest) + 12);

    connect(&monitor, &Monitor::collected, this, [this] {
        if (Clock::now() >= m_due && isOnScreen(*this))
            refresh();
    });
    connect(this, &QTreeWidget::itemActivated, this, [this](const QTreeWidgetItem* row) {
        m_monitor.chooseCard((row->parent() ? row->parent() : row)->data(Name, Qt::UserRole).toString().toStdString());
    });
}

void CardTree::showEvent(QShowEvent* event)
{
    QTreeWidget::showEvent(event);
    refresh();
}

void CardTree::refresh()
{
    m_due = Clock::now() + treePeriod;
    resizeChildren(*invisibleRootItem(), static_cast<int>(m_monitor.hardware().size()));
    int place = 0;
    for (const auto& [key, hardware] : m_monitor.hardware())
        showCard(*topLevelItem(place++), hardware);
}

void CardTree::showCard(QTreeWidgetItem& row, const Watched& hardware) const
{
    const auto& reading = hardware.reading;
    QStringList notes{qtText(reading.remark())};
    if (const auto resets = hardware.timeline.resets().size(); resets > 0)
        notes << qtText(formatCount(resets, "reset", "resets"));
    if (hardware.card && !hardware.isCpu() && hardware.card->watchdog.text != Watchdog().text)
        notes << tr("watchdog %1").arg(qtText(hardware.card->watchdog.text));
    notes.removeAll(QString());

    setCells(row,
             {qtText(hardware.card ? hardware.card->name : hardware.key), readingText(reading, Gauge::Busy),
              readingText(reading, Gauge::Memory), readingText(reading, Gauge::Temperature),
              readingText(reading, Gauge::Power), ' ' + notes.join("; ")});
    row.setData(Name, Qt::UserRole, qtText(hardware.key));
    row.setFont(Name, scaledFont(1, QFont::DemiBold));
    resizeChildren(row, static_cast<int>(reading.processes.size()));
    for (int place = 0; place < row.childCount(); ++place)
        showProcess(*row.child(place), reading, reading.processes.at(place));
}

void CardTree::showProcess(QTreeWidgetItem& row, const Reading& reading, const ProcessUse& process) const
{
    QStringList notes{tr("pid %1").arg(process.pid)};
    auto name = qtText(process.name);
    if (process.job) {
        notes.prepend(tr("ours: job %1").arg(numberOf(*process.job)));
        if (const auto listed = m_jobs.rowOf(*process.job))
            name = qtText(m_jobs.jobs().at(*listed).record.request.name());
    }
    for (const auto& [engine, percent] : process.enginePercents) {
        if (percent >= 0.5)
            notes << QString("%1 %2 %").arg(qtText(engine), QString::number(qRound(percent)));
    }
    const auto memory = reading.memoryOf(process);
    setCells(row,
             {name, process.busyPercent ? QString("%1 %").arg(qRound(*process.busyPercent)) : noValue(),
              memory ? qtText(formatBytes(*memory)) : noValue(), "", "", ' ' + notes.join("; ")});
    row.setData(Name, Qt::DecorationRole, process.job ? QVariant(colorOf(*process.job, palette())) : QVariant());
}

} // namespace leash::ui
