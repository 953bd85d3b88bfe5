#include "ui/base/ToneTable.h"

#include "ui/base/Widgets.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

constexpr int toneRole = Qt::UserRole;

class TonePainter : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex&) const override
    {
        return {0, option.fontMetrics.height() + 8};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const auto& palette = option.palette;
        const double strength = !option.state.testFlag(QStyle::State_Selected) ? 0
            : option.widget->hasFocus()                                        ? 0.24
                                                                               : 0.11;
        const auto area = option.rect.adjusted(4, 0, -4, 0);
        const int alignment = index.model()->headerData(index.column(), Qt::Horizontal, Qt::TextAlignmentRole).toInt();
        painter->fillRect(option.rect, tintOf(colorOf(Tone::Accent, palette), strength, palette));
        painter->setPen(colorOf(static_cast<Tone>(index.data(toneRole).toInt()), palette));
        painter->drawText(area, alignment | Qt::TextSingleLine,
                          option.fontMetrics.elidedText(index.data().toString(), Qt::ElideRight, area.width()));
    }
};

} // namespace

ToneTable::ToneTable(const QString& name, const std::vector<Heading>& headings)
{
    setAccessibleName(name);
    setItemDelegate(new TonePainter(this));
    setFrameShape(QFrame::NoFrame);
    viewport()->setAutoFillBackground(false);
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    setColumnCount(static_cast<int>(headings.size()));
    header()->setStretchLastSection(false);
    header()->setSectionsMovable(false);
    header()->setMinimumSectionSize(fontMetrics().horizontalAdvance("8888"));
    for (int column = 0; const auto& [title, widest, isFigure] : headings) {
        headerItem()->setText(column, title);
        headerItem()->setData(column, Qt::TextAlignmentRole,
                              (Qt::AlignVCenter | (isFigure ? Qt::AlignRight : Qt::AlignLeft)).toInt());
        if (widest.isEmpty())
            header()->setSectionResizeMode(column, QHeaderView::Stretch);
        else
            header()->resizeSection(column, fontMetrics().horizontalAdvance(widest) + 12);
        ++column;
    }
}

void ToneTable::setRows(const std::vector<std::vector<Cell>>& rows)
{
    const auto count = static_cast<int>(rows.size());
    if (topLevelItemCount() > count)
        model()->removeRows(count, topLevelItemCount() - count);
    else if (topLevelItemCount() < count)
        model()->insertRows(topLevelItemCount(), count - topLevelItemCount());

    // One repaint, rather than a signal for each cell.
    const QSignalBlocker quiet(model());
    for (int row = 0; row < count; ++row) {
        auto* item = topLevelItem(row);
        for (int column = 0; const auto& [text, tone, toolTip] : rows[row]) {
            item->setText(column, text);
            item->setData(column, toneRole, static_cast<int>(tone));
            item->setToolTip(column++, plainToolTip(toolTip));
        }
    }
    viewport()->update();
}

void ToneTable::setPlaceholder(const QString& text)
{
    m_placeholder = text;
    viewport()->update();
}

void ToneTable::paintEvent(QPaintEvent* event)
{
    QTreeWidget::paintEvent(event);
    if (topLevelItemCount() > 0)
        return;
    QPainter painter(viewport());
    painter.setPen(colorOf(Tone::Muted, palette()));
    painter.drawText(viewport()->rect().adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap, m_placeholder);
}

} // namespace leash::ui
