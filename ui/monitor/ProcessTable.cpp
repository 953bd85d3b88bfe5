#include "ui/monitor/ProcessTable.h"

#include "core/base/Text.h"
#include "ui/base/Widgets.h"
#include "ui/monitor/Curve.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

/// The kernel cuts a process's name to this.
constexpr qsizetype longestProcessName = 15;

/// Draws over what the table's own delegate does.
class OverlayDelegate : public QStyledItemDelegate {
public:
    using Draw = std::function<void(QPainter&, const QRect&, const QModelIndex&)>;

    OverlayDelegate(QAbstractItemView* view, Draw draw)
        : QStyledItemDelegate(view)
        , m_under(view->itemDelegate())
        , m_draw(std::move(draw))
    {
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        m_under->paint(painter, option, index);
        painter->save();
        m_draw(*painter, option.rect, index);
        painter->restore();
    }

private:
    const QAbstractItemDelegate* m_under;
    Draw m_draw;
};

QString bytesText(std::optional<std::uint64_t> bytes)
{
    return bytes ? qtText(formatBytes(*bytes)) : noValue();
}

QString enginesText(const ProcessUse& use)
{
    QStringList engines;
    for (const auto& [engine, percent] : use.enginePercents) {
        if (percent >= 0.5)
            engines << QString("%1 %2 %").arg(qtText(engine), QString::number(qRound(percent)));
    }
    return engines.join(", ");
}

bool comesBefore(const ProcessTable::Row& first, const ProcessTable::Row& second, int section)
{
    // As they are shown, so that rows which look level do not change places.
    const auto loadOf = [](const ProcessTable::Row& row) {
        return std::pair(qRound(row.use.busyPercent.value_or(-1)), row.memory);
    };
    switch (section) {
    case ProcessTable::Pid: return first.key.pid < second.key.pid;
    case ProcessTable::Load:
    case ProcessTable::LoadHistory: return loadOf(first) < loadOf(second);
    case ProcessTable::Memory:
    case ProcessTable::MemoryHistory: return first.memory < second.memory;
    case ProcessTable::Gtt: return first.use.gttBytes < second.use.gttBytes;
    default: return first.cells.at(section).text.compare(second.cells.at(section).text, Qt::CaseInsensitive) < 0;
    }
}

} // namespace

ProcessTable::ProcessTable(const Monitor& monitor, const JobModel& jobs)
    : ToneTable(tr("Processes"),
                {{tr("Process"), "a-rather-long-name.py  "},
                 {tr("PID"), "88888888", true},
                 {tr("Card"), "AMD Radeon RX 8888 XT"},
                 {tr("Load"), "100 %    ", true},
                 {tr("Load history")},
                 {tr("Memory"), "88.8 GiB     ", true},
                 {tr("Memory history")},
                 {tr("GTT"), "88.8 GiB  ", true},
                 {tr("Engines"), "compute 88 %, gfx 88 %"},
                 {tr("Leash"), "job 888, cap 88 %   "}})
    , m_monitor(monitor)
    , m_jobs(jobs)
{
    setContextMenuPolicy(Qt::ActionsContextMenu);
    setPlaceholder(tr("No process that you may inspect is using a card."));
    auto* histories = new OverlayDelegate(this, std::bind_front(&ProcessTable::drawHistory, this));
    for (const int section : {LoadHistory, MemoryHistory})
        setItemDelegateForColumn(section, histories);

    header()->setSectionsClickable(true);
    header()->setSortIndicatorShown(true);
    header()->setSortIndicator(m_sortedBy, Qt::DescendingOrder);
    connect(header(), &QHeaderView::sectionClicked, this, [this](int section) {
        // Of amounts, the largest are wanted first.
        if (std::exchange(m_sortedBy, section) != section && section >= Load && section <= Gtt)
            header()->setSortIndicator(section, Qt::DescendingOrder);
        display(m_view);
    });
    connect(this, &QTreeWidget::itemSelectionChanged, this, [this] {
        if (m_isFilling)
            return;
        const int row = indexOfTopLevelItem(selectedItems().value(0));
        m_selected = row < 0 ? std::nullopt : std::optional(m_rows.at(row).key);
        emit selectedRowChanged();
    });
}

void ProcessTable::setAlwaysLeashed(const QStringList& names)
{
    m_alwaysLeashed.clear();
    for (const auto& name : names)
        m_alwaysLeashed << name.left(longestProcessName);
}

void ProcessTable::display(Span view)
{
    m_view = view;
    m_rows.clear();
    int cardsInUse = 0;
    for (const auto& [key, card] : m_monitor.hardware()) {
        cardsInUse += !card.isCpu() || !card.reading.processes.empty() ? 1 : 0;
        for (const auto& use : card.reading.processes)
            m_rows.push_back(rowOf(card, use));
    }
    sortRows();
    setColumnHidden(Card, cardsInUse < 2);
    setColumnHidden(Gtt, std::ranges::none_of(m_rows, [](const Row& row) { return row.use.gttBytes.has_value(); }));
    setColumnHidden(Engines,
                    std::ranges::all_of(m_rows, [](const Row& row) { return row.use.enginePercents.empty(); }));
    const bool hasMemory =
        m_rows.empty() || std::ranges::any_of(m_rows, [](const Row& row) { return row.memory.has_value(); });
    for (const int section : {Memory, MemoryHistory})
        setColumnHidden(section, !hasMemory);

    const QScopedValueRollback filling(m_isFilling, true);
    std::vector<std::vector<Cell>> cells;
    std::ranges::transform(m_rows, std::back_inserter(cells), &Row::cells);
    setRows(cells);
    // Without scrolling: the user may be reading another part of the table.
    setAutoScroll(false);
    if (const auto* row = selectedRow())
        setCurrentItem(topLevelItem(static_cast<int>(row - m_rows.data())));
    else
        clearSelection();
    setAutoScroll(true);
}

ProcessTable::Row ProcessTable::rowOf(const Watched& card, const ProcessUse& use) const
{
    const auto* job = use.job ? m_jobs.find(*use.job) : nullptr;
    const auto name = qtText(job ? job->record.request.name() : use.name);
    const auto memory = card.reading.memoryOf(use);
    const auto cardName = qtText(card.card.value().name);
    const auto engines = enginesText(use);
    return {{card.key, use.pid},
            use,
            {{name, Tone::Text, name},
             {QString::number(use.pid), Tone::Muted},
             {cardName, Tone::Muted, cardName},
             {use.busyPercent ? QString("%1 %").arg(qRound(*use.busyPercent)) : noValue()},
             {},
             {bytesText(memory)},
             {},
             {bytesText(use.gttBytes), Tone::Muted},
             {engines, Tone::Muted, engines},
             leashCellOf(use)},
            memory};
}

ToneTable::Cell ProcessTable::leashCellOf(const ProcessUse& use) const
{
    if (!use.job) {
        return m_alwaysLeashed.contains(qtText(use.name))
            ? Cell{tr("from its next start"), Tone::Limit, tr("It is always leashed, but this copy was not started so")}
            : Cell{};
    }
    const auto* job = m_jobs.find(*use.job);
    auto text = tr("job %1").arg(numberOf(*use.job));
    if (job && job->state() == "paused")
        text += tr(", paused");
    else if (job && !job->cap.isOff())
        text += tr(", cap %1").arg(qtText(job->cap.text()));
    return {text, Tone::Good};
}

void ProcessTable::sortRows()
{
    const bool isDescending = header()->sortIndicatorOrder() == Qt::DescendingOrder;
    std::ranges::sort(m_rows, {}, &Row::key);
    std::ranges::stable_sort(m_rows, [&](const Row& first, const Row& second) {
        return isDescending ? comesBefore(second, first, m_sortedBy) : comesBefore(first, second, m_sortedBy);
    });
}

const ProcessTable::Row* ProcessTable::selectedRow() const
{
    const auto row = m_selected ? std::ranges::find(m_rows, *m_selected, &Row::key) : m_rows.end();
    return row == m_rows.end() ? nullptr : &*row;
}

void ProcessTable::drawHistory(QPainter& painter, const QRect& cell, const QModelIndex& index) const
{
    const auto& row = m_rows.at(index.row());
    const auto* past = m_monitor.hardware().at(row.key.card).history.process(row.key.pid);
    if (!past)
        return;
    const QRectF area = cell.adjusted(8, 3, -8, -3);
    const bool isLoad = index.column() == LoadHistory;
    // Half the detail of a chart, since there can be dozens.
    const Curve curve(isLoad ? past->load : past->memory, m_view, cell.width() / 2);
    const auto mostMemory = std::ranges::max_element(m_rows, {}, &Row::memory)->memory.value_or(0);
    const double top = isLoad ? 100 : std::max({curve.peak(), 1.25 * static_cast<double>(mostMemory), 1.0});
    const auto color =
        row.use.job ? colorOf(*row.use.job, palette()) : colorOf(isLoad ? Tone::Accent : Tone::Muted, palette());
    curve.fill(painter, area, top, tintOf(color, 0.25, palette()));
    curve.stroke(painter, area, top, color);
}

void ProcessTable::save(QSettings& settings) const
{
    settings.setValue("monitor/sortedBy", m_sortedBy);
    settings.setValue("monitor/ascending", header()->sortIndicatorOrder() == Qt::AscendingOrder);
}

void ProcessTable::restore(const QSettings& settings)
{
    m_sortedBy = std::clamp<int>(settings.value("monitor/sortedBy", m_sortedBy).toInt(), Name, Leash);
    header()->setSortIndicator(m_sortedBy,
                               settings.value("monitor/ascending").toBool() ? Qt::AscendingOrder : Qt::DescendingOrder);
}

} // namespace leash::ui
