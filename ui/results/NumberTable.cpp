#include "ui/results/NumberTable.h"

#include "ui/base/Widgets.h"

#include <QtWidgets>

namespace leash::ui {

NumberTable::NumberTable()
{
    setObjectName("numbers");
    setAccessibleName(tr("Table"));
    setFrameShape(QFrame::NoFrame);
    viewport()->setAutoFillBackground(false);
}

void NumberTable::display(const BufferSelection& selection)
{
    const bool staysPut = selection.hasLayoutOf(m_selection) && selection.components(SIZE_MAX) == m_components;
    m_selection = selection;
    m_components = selection.components(SIZE_MAX);
    fitScrollBars();
    if (!staysPut) {
        m_current = {};
        horizontalScrollBar()->setValue(0);
        verticalScrollBar()->setValue(0);
    }
    viewport()->update();
}

void NumberTable::goTo(std::uint64_t element, std::size_t component)
{
    const auto part = m_selection.component ? 0 : component;
    moveTo({static_cast<int>(element % m_selection.columns() * m_components.size() + part),
            static_cast<int>(element / m_selection.columns())});
}

QSize NumberTable::cellCounts() const
{
    return {static_cast<int>(m_selection.columns() * m_components.size()), static_cast<int>(m_selection.rows())};
}

std::optional<NumberTable::NumberPlace> NumberTable::placeOf(QPoint cell) const
{
    if (!QRect({}, cellCounts()).contains(cell))
        return std::nullopt;
    const auto element = cell.y() * m_selection.columns() + cell.x() / m_components.size();
    if (element >= m_selection.buffer.count)
        return std::nullopt;
    return NumberPlace{element, m_components[cell.x() % m_components.size()]};
}

QString NumberTable::headingOf(int column) const
{
    const auto& buffer = m_selection.buffer;
    return qtText((buffer.width ? std::to_string(column / m_components.size()) : buffer.name)
                  + buffer.suffixOf(m_components[column % m_components.size()]));
}

QSize NumberTable::cellSize() const
{
    int digits = 5;
    for (const auto component : m_components) {
        const auto scalar = m_selection.buffer.type.components[component].scalar;
        const auto& summary = m_selection.buffer.summaries[component];
        const auto widest = std::max(formatNumber(summary.least).size(), formatNumber(summary.most).size());
        digits = std::max(digits, scalar == Scalar::Double ? 22 : isFloating(scalar) ? 13 : static_cast<int>(widest));
    }
    return {fontMetrics().horizontalAdvance('0') * digits + 14, fontMetrics().height() + 6};
}

int NumberTable::gutter() const
{
    return fontMetrics().horizontalAdvance(QString::number(m_selection.rows())) + 20;
}

void NumberTable::fitScrollBars()
{
    const auto fit = [](QScrollBar* bar, int count, int shown) {
        bar->setPageStep(std::max(shown, 1));
        bar->setRange(0, count - bar->pageStep());
    };
    fit(horizontalScrollBar(), cellCounts().width(), (viewport()->width() - gutter()) / cellSize().width());
    fit(verticalScrollBar(), cellCounts().height(), viewport()->height() / cellSize().height() - 1);
}

void NumberTable::moveTo(QPoint cell)
{
    if (cellCounts().isEmpty())
        return;
    m_current = {std::clamp(cell.x(), 0, cellCounts().width() - 1), std::clamp(cell.y(), 0, cellCounts().height() - 1)};
    for (const auto& [bar, at] :
         {std::pair(horizontalScrollBar(), m_current.x()), {verticalScrollBar(), m_current.y()}})
        bar->setValue(std::clamp(bar->value(), at - bar->pageStep() + 1, at));
    viewport()->update();
    if (const auto place = placeOf(m_current))
        emit pointedAt(place->element);
}

void NumberTable::paintEvent(QPaintEvent*)
{
    const auto& buffer = m_selection.buffer;
    const auto size = cellSize();
    const QPoint first(horizontalScrollBar()->value(), verticalScrollBar()->value());
    const int columns = std::min(cellCounts().width() - first.x(), horizontalScrollBar()->pageStep() + 1);
    const int rows = std::min(cellCounts().height() - first.y(), verticalScrollBar()->pageStep() + 1);
    const auto isWrong = [&](NumberPlace place) {
        const auto index = place.element * buffer.type.components.size() + place.component;
        return buffer.verification
            && std::ranges::count(buffer.verification->first, index, &Verification::Difference::index);
    };

    QPainter painter(viewport());
    const auto write = [&](const QRect& box, const QString& text, Tone tone) {
        painter.setPen(colorOf(tone, palette()));
        painter.drawText(box.adjusted(0, 0, -7, 0), Qt::AlignRight | Qt::AlignVCenter, text);
    };
    const auto boxAt = [&, left = gutter()](int column, int row) {
        return QRect({left + column * size.width(), (row + 1) * size.height()}, size);
    };
    for (int column = 0; column < columns; ++column)
        write(boxAt(column, -1), headingOf(first.x() + column), Tone::Muted);
    for (int row = 0; row < rows; ++row) {
        const QRect line(0, boxAt(0, row).top(), boxAt(columns, row).left(), size.height());
        painter.fillRect(QRect(line.topLeft(), QSize(line.width(), 1)), colorOf(Tone::Grid, palette()));
        write(QRect(line.topLeft(), QSize(gutter(), line.height())), QString::number(first.y() + row), Tone::Muted);
        for (int column = 0; column < columns; ++column) {
            const auto cell = first + QPoint(column, row);
            const auto place = placeOf(cell);
            if (!place)
                break;
            if (cell == m_current)
                painter.fillRect(boxAt(column, row),
                                 tintOf(colorOf(Tone::Accent, palette()), hasFocus() ? 0.24 : 0.11, palette()));
            const auto text = qtText(buffer.textAt(place->element, place->component));
            write(boxAt(column, row), text, isWrong(*place) || text.contains('n') ? Tone::Bad : Tone::Text);
        }
    }
}

void NumberTable::resizeEvent(QResizeEvent*)
{
    fitScrollBars();
}

void NumberTable::keyPressEvent(QKeyEvent* event)
{
    const int page = verticalScrollBar()->pageStep();
    const std::map<int, QPoint> steps{{Qt::Key_Left, {-1, 0}},
                                      {Qt::Key_Right, {1, 0}},
                                      {Qt::Key_Up, {0, -1}},
                                      {Qt::Key_Down, {0, 1}},
                                      {Qt::Key_PageUp, {0, -page}},
                                      {Qt::Key_PageDown, {0, page}},
                                      {Qt::Key_Home, {0, -m_current.y()}},
                                      {Qt::Key_End, {0, cellCounts().height() - m_current.y()}}};
    if (const auto place = placeOf(m_current); place && event->matches(QKeySequence::Copy))
        QGuiApplication::clipboard()->setText(qtText(m_selection.buffer.textAt(place->element, place->component)));
    else if (steps.contains(event->key()))
        moveTo(m_current + steps.at(event->key()));
    else
        event->ignore();
}

void NumberTable::mousePressEvent(QMouseEvent* event)
{
    moveTo({horizontalScrollBar()->value() + (event->pos().x() - gutter()) / cellSize().width(),
            verticalScrollBar()->value() + event->pos().y() / cellSize().height() - 1});
}

} // namespace leash::ui
