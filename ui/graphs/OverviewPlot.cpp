#include "ui/graphs/OverviewPlot.h"

#include "ui/graphs/TimePlot.h"

namespace leash::ui {
namespace {

constexpr Duration shortestOverview = 1min;
constexpr double gripWidth = 4;
constexpr int pixelsPerColumn = 2;

} // namespace

OverviewPlot::OverviewPlot(TimeAxis& axis)
    : Plot(tr("Overview, with the time in view as a window"))
    , m_axis(axis)
{
    setTimeMargins(1, 2);
    setFixedHeight(fontMetrics().height() * 2);
    hideAxis(xAxis);
    hideAxis(yAxis);
    addDrawing(Depth::Data, [this](QCPPainter& painter) { drawColumns(painter); });
    addDrawing(Depth::Overlay, [this](QCPPainter& painter) {
        drawNote(painter, axisRect()->center().y(), briefText(m_span.length()), color(Tone::Muted));
    });
    connect(&axis, &TimeAxis::viewChanged, this, [this] { update(); });
}

void OverviewPlot::display(const Timeline& timeline)
{
    // Its scale must not change under the pointer.
    if (m_drag)
        return;
    const auto bounds = m_axis.bounds();
    const auto oldest = timeline.extent().value_or(m_axis.view()).start;
    m_span = overlapOf({std::min({oldest, m_axis.view().start, bounds.end - shortestOverview}), bounds.end}, bounds);
    m_columns = timeline.columns(m_span, axisRect()->width() / pixelsPerColumn);
    replot();
}

double OverviewPlot::xOf(Instant time) const
{
    return axisRect()->left()
        + std::clamp(toSeconds(time - m_span.start) / toSeconds(m_span.length()), 0.0, 1.0) * axisRect()->width();
}

Instant OverviewPlot::timeAt(double x) const
{
    return m_span.start + scaled(m_span.length(), (x - axisRect()->left()) / axisRect()->width());
}

QRectF OverviewPlot::viewRect() const
{
    const QRectF exact(QPointF(xOf(m_axis.view().start), 0.5), QPointF(xOf(m_axis.view().end), height() - 1.5));
    const double lacking = std::max(gripWidth - exact.width(), 0.0);
    return exact.adjusted(-lacking / 2, 0, lacking / 2, 0);
}

OverviewPlot::Part OverviewPlot::partAt(double x) const
{
    const auto window = viewRect();
    if (x < window.left() - gripWidth || x > window.right() + gripWidth)
        return Part::Outside;
    if (window.width() < 4 * gripWidth)
        return Part::Middle;
    return x < window.left() + gripWidth ? Part::Start : x > window.right() - gripWidth ? Part::End : Part::Middle;
}

void OverviewPlot::drawColumns(QCPPainter& painter) const
{
    const auto area = axisRect()->rect();
    painter.fillRect(area, tintOf(color(Tone::Text), 0.05, palette()));
    Duration longest = 1ns;
    for (const auto& column : m_columns)
        longest = std::max(longest, column.longest ? column.longest->span.length() : 0ns);

    const auto accent = color(Tone::Accent);
    const auto pale = tintOf(accent, 0.35, palette());
    for (const auto& column : m_columns) {
        if (column.jobs.empty())
            continue;
        const int left = qRound(xOf(column.span.start));
        const int breadth = std::max(qRound(xOf(column.span.end)) - left, 1);
        const int share = qRound(column.share() * area.height());
        painter.fillRect(left, area.bottom() + 1 - share, breadth, share, pale);
        if (column.longest) {
            const double part = toSeconds(column.longest->span.length()) / toSeconds(longest);
            painter.fillRect(left, area.bottom() - 1 - qRound(part * (area.height() - 3)), breadth, 2, accent);
        }
    }
}

void OverviewPlot::drawMarks(QPainter& painter) const
{
    auto veil = color(Tone::Text);
    veil.setAlpha(22);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(color(Tone::Text));
    painter.setBrush(veil);
    painter.drawRoundedRect(viewRect(), 2, 2);
}

void OverviewPlot::wheelEvent(QWheelEvent* event)
{
    m_axis.zoom(zoomFactorOf(*event), m_axis.isLive() ? m_axis.view().end : middleOf(m_axis.view()));
    event->accept();
}

void OverviewPlot::mousePressEvent(QMouseEvent* event)
{
    if (event->button() != Qt::LeftButton)
        return;
    const auto time = timeAt(event->position().x());
    const auto view = m_axis.view();
    if (const auto part = partAt(event->position().x()); part != Part::Outside) {
        m_drag = Drag{part, time, view};
        return;
    }
    m_drag = Drag{Part::Middle, middleOf(view), view};
    mouseMoveEvent(event);
}

void OverviewPlot::mouseMoveEvent(QMouseEvent* event)
{
    const double x = event->position().x();
    if (!m_drag) {
        const auto part = partAt(x);
        setCursor(part == Part::Outside      ? Qt::ArrowCursor
                      : part == Part::Middle ? Qt::OpenHandCursor
                                             : Qt::SizeHorCursor);
        return;
    }
    const auto [start, end] = m_drag->view;
    const auto by = timeAt(x) - m_drag->grabbed;
    // The strip's right edge stands for the present, which has moved on since it was drawn.
    const auto newEnd = end + by >= m_span.end ? m_axis.bounds().end : end + by;
    if (m_drag->part == Part::Start) {
        const auto kept = m_axis.isLive() ? m_axis.bounds().end : end;
        m_axis.setView({std::min(std::max(start + by, m_span.start), kept - TimeAxis::shortestView), kept});
    } else if (m_drag->part == Part::End) {
        m_axis.setView({start, newEnd});
    } else {
        const auto newStart = std::max(newEnd - (end - start), std::min(m_span.start, start));
        m_axis.setView({newStart, newStart + (end - start)});
    }
}

void OverviewPlot::mouseReleaseEvent(QMouseEvent*)
{
    m_drag.reset();
}

} // namespace leash::ui
