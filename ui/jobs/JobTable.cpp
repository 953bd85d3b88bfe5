#include "ui/jobs/JobTable.h"

#include "ui/jobs/JobCapPopup.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

class JobPainter : public QStyledItemDelegate {
public:
    JobPainter(const JobModel& jobs, QObject* owner)
        : QStyledItemDelegate(owner)
        , m_jobs(jobs)
    {
    }

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex&) const override
    {
        return {0, option.fontMetrics.height() + 10};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const auto& job = m_jobs.jobs().at(index.row());
        const auto& palette = option.palette;
        const auto text = index.data().toString();
        const int unit = option.fontMetrics.height() / 2;
        auto area = option.rect.adjusted(4, 0, -4, 0);
        auto tone = index.column() == JobModel::NameSection ? Tone::Text : Tone::Muted;

        // A tint keeps the colours of state and job legible, which the style's own highlight would not.
        const bool isSelected = option.state.testFlag(QStyle::State_Selected);
        const double strength = option.widget->hasFocus() ? 0.24 : 0.11;
        painter->fillRect(option.rect, tintOf(colorOf(Tone::Accent, palette), isSelected ? strength : 0, palette));
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(Qt::NoPen);
        const auto fill = [&](double width, double height, const QColor& color) {
            painter->setBrush(color);
            painter->drawRoundedRect(QRectF(area.left(), QRectF(area).center().y() - height / 2, width, height), 2.5,
                                     2.5);
        };
        if (index.column() == JobModel::NameSection) {
            fill(unit + 2, unit + 2, colorOf(job.id(), palette));
            area.setLeft(area.left() + 2 * unit + 1);
        } else if (index.column() == JobModel::StateSection) {
            tone = toneOf(job);
        } else if (index.column() == JobModel::ShareSection && job.stage == Stage::Running) {
            tone = Tone::Text;
        } else if (index.column() == JobModel::CapSection && !text.isEmpty()) {
            // It looks like a button, since it is one.
            painter->setPen(tintOf(colorOf(Tone::Text, palette), 0.3, palette));
            painter->drawRoundedRect(QRectF(area).adjusted(0.5, 2.5, -0.5, -2.5), 3, 3);
            area.adjust(unit - 1, 0, -unit / 2, 0);
            tone = job.cap.isOff() ? Tone::Muted : Tone::Limit;
            painter->setPen(colorOf(Tone::Muted, palette));
            painter->drawText(area, Qt::AlignVCenter | Qt::AlignRight, "▾");
        } else if (index.column() == JobModel::ProgressSection && !text.isEmpty()) {
            const int width = area.width() - option.fontMetrics.horizontalAdvance("100 %") - 2 * unit;
            fill(width, 6, colorOf(Tone::Border, palette));
            fill(width * job.progress(), 6,
                 tintOf(colorOf(job.id(), palette), job.stage == Stage::Ended ? 0.5 : 1, palette));
            area.setLeft(area.left() + width + unit);
        } else if (index.column() == JobModel::ProtectionSection && !reasonsOf(job).empty()) {
            tone = Tone::Limit;
        }
        painter->setPen(colorOf(tone, palette));
        painter->drawText(area, Qt::AlignVCenter | Qt::TextSingleLine,
                          option.fontMetrics.elidedText(text, Qt::ElideRight, area.width()));
        painter->restore();
    }

private:
    const JobModel& m_jobs;
};

} // namespace

JobTable::JobTable(JobModel& jobs)
    : m_jobs(jobs)
{
    setModel(&jobs);
    setItemDelegate(new JobPainter(jobs, this));
    setAccessibleName(tr("Jobs"));
    setFrameShape(QFrame::NoFrame);
    viewport()->setAutoFillBackground(false);
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    setContextMenuPolicy(Qt::ActionsContextMenu);

    header()->setStretchLastSection(false);
    header()->setSectionsMovable(false);
    header()->setMinimumSectionSize(fontMetrics().horizontalAdvance("8888") + 10);
    header()->setSectionResizeMode(JobModel::NameSection, QHeaderView::Stretch);
    header()->setSectionResizeMode(JobModel::ProgressSection, QHeaderView::Stretch);
    for (const auto& [section, widest] : {std::pair{JobModel::IdSection, "8888"},
                                          {JobModel::StateSection, "not leashed  "},
                                          {JobModel::ShareSection, "100 % "},
                                          {JobModel::CapSection, "Own cap  "},
                                          {JobModel::TimeSection, "took 88 min 88 s"},
                                          {JobModel::ProtectionSection, "resumable ⚠ "}})
        header()->resizeSection(section, fontMetrics().horizontalAdvance(widest) + 10);

    connect(&jobs, &JobModel::modelReset, this, &JobTable::restoreSelection);
    connect(&jobs, &JobModel::submitted, this, &JobTable::selectRow);
}

const JobView* JobTable::selectedJob() const
{
    return m_selected ? m_jobs.find(*m_selected) : nullptr;
}

void JobTable::editCap()
{
    const auto* job = selectedJob();
    if (!job || job->stage == Stage::Ended)
        return;
    const auto cell = visualRect(m_jobs.index(m_jobs.rowOf(job->id()).value(), JobModel::CapSection));
    popUpJobCap(this, m_jobs, *job, viewport()->mapToGlobal(cell.bottomLeft()));
}

void JobTable::mousePressEvent(QMouseEvent* event)
{
    QTreeView::mousePressEvent(event);
    const auto position = event->position().toPoint();
    const auto* job = selectedJob();
    m_drag.reset();
    if (event->button() == Qt::LeftButton && indexAt(position).isValid() && job && job->stage == Stage::Queued)
        m_drag = Drag{job->id(), position.y()};
}

void JobTable::mouseMoveEvent(QMouseEvent* event)
{
    if (!m_drag || !event->buttons().testFlag(Qt::LeftButton)) {
        QTreeView::mouseMoveEvent(event);
        return;
    }
    const int y = event->position().toPoint().y();
    if (!m_drag->gap && std::abs(y - m_drag->fromY) < QApplication::startDragDistance())
        return;
    if (y < 0 || y > viewport()->height())
        verticalScrollBar()->triggerAction(y < 0 ? QScrollBar::SliderSingleStepSub : QScrollBar::SliderSingleStepAdd);
    m_drag->gap = gapAt(y);
    viewport()->setCursor(Qt::ClosedHandCursor);
    viewport()->update();
}

int JobTable::gapAt(int y) const
{
    const auto first = visualRect(m_jobs.index(0, 0));
    const auto rowsBefore = [&](Stage stage) {
        return std::ranges::count_if(m_jobs.jobs(), [&](const JobView& job) {
            return job.stage == Stage::Running || (job.stage == Stage::Queued && stage == Stage::Ended);
        });
    };
    return std::clamp<int>(qRound(static_cast<double>(y - first.top()) / std::max(first.height(), 1)),
                           rowsBefore(Stage::Queued), rowsBefore(Stage::Ended));
}

void JobTable::mouseReleaseEvent(QMouseEvent* event)
{
    QTreeView::mouseReleaseEvent(event);
    const auto drag = std::exchange(m_drag, std::nullopt);
    const auto position = event->position().toPoint();
    if (!drag || !drag->gap) {
        if (event->button() == Qt::LeftButton && indexAt(position).column() == JobModel::CapSection)
            editCap();
        return;
    }
    viewport()->unsetCursor();
    viewport()->update();
    const int gap = gapAt(position.y());
    if (const auto row = m_jobs.rowOf(drag->job))
        m_jobs.move(drag->job, gap - *row - (gap > *row ? 1 : 0));
}

void JobTable::selectRow(int row)
{
    setCurrentIndex(m_jobs.index(row, JobModel::NameSection));
}

void JobTable::restoreSelection()
{
    // Without scrolling: the user may be reading another part of the list.
    setAutoScroll(false);
    selectRow(m_selected ? m_jobs.rowOf(*m_selected).value_or(0) : 0);
    setAutoScroll(true);
}

void JobTable::currentChanged(const QModelIndex& current, const QModelIndex& previous)
{
    QTreeView::currentChanged(current, previous);
    if (!current.isValid())
        return;
    m_selected = m_jobs.jobs().at(current.row()).id();
    emit selectedJobChanged();
}

void JobTable::paintEvent(QPaintEvent* event)
{
    QTreeView::paintEvent(event);
    QPainter painter(viewport());
    if (m_drag && m_drag->gap) {
        const auto first = visualRect(m_jobs.index(0, 0));
        painter.fillRect(0, std::max(first.top() + *m_drag->gap * first.height() - 1, 0), viewport()->width(), 2,
                         colorOf(Tone::Accent, palette()));
    }
    if (!m_jobs.jobs().empty())
        return;
    painter.setPen(colorOf(Tone::Muted, palette()));
    painter.drawText(viewport()->rect(), Qt::AlignCenter | Qt::TextWordWrap,
                     tr("No jobs yet. Those that you run here or with “gpuleash job” are listed here."));
}

} // namespace leash::ui
