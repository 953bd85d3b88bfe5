#include "ui/monitor/Curve.h"

#include <QPainter>

namespace leash::ui {
namespace {

constexpr int pixelsPerStep = 3;

QPointF placedIn(const QRectF& area, double top, QPointF point)
{
    return {area.left() + point.x() * area.width(),
            area.bottom() - std::clamp(point.y() / top, 0.0, 1.0) * area.height()};
}

QPolygonF placedIn(const QRectF& area, double top, QPolygonF stretch)
{
    for (auto& point : stretch)
        point = placedIn(area, top, point);
    return stretch;
}

/// A level run needs only its ends.
void extend(QPolygonF& stretch, QPointF point)
{
    if (stretch.size() >= 2 && stretch.last().y() == point.y() && stretch.at(stretch.size() - 2).y() == point.y())
        stretch.removeLast();
    stretch.append(point);
}

} // namespace

Curve::Curve(const Trend& trend, Span view, int width)
{
    const auto xOf = [&](Instant time) {
        return std::clamp(toSeconds(time - view.start) / toSeconds(view.length()), 0.0, 1.0);
    };
    const auto steps = trend.steps(view, width / pixelsPerStep);
    for (auto step = steps.begin(); step != steps.end(); ++step) {
        const auto& [start, end] = step->span;
        if (step->followsGap || m_stretches.empty())
            m_stretches.emplace_back() << QPointF(xOf(start), step->mean());
        const bool isLast = step + 1 == steps.end() || step[1].followsGap;
        const double x = xOf(isLast ? end : start + (end - start) / 2);
        extend(m_stretches.back(), {x, step->mean()});
        m_spreads.emplace_back(x, step->least, x, step->most);
    }
}

double Curve::peak() const
{
    return m_spreads.empty() ? 0 : std::ranges::max(m_spreads, {}, &QLineF::y2).y2();
}

void Curve::fill(QPainter& painter, const QRectF& area, double top, const QColor& color) const
{
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    for (const auto& stretch : m_stretches) {
        auto outline = placedIn(area, top, stretch);
        outline << QPointF(outline.last().x(), area.bottom()) << QPointF(outline.first().x(), area.bottom());
        painter.drawPolygon(outline);
    }
}

void Curve::drawSpread(QPainter& painter, const QRectF& area, double top, const QColor& color) const
{
    for (const auto& spread : m_spreads) {
        const auto low = placedIn(area, top, spread.p1()).toPoint();
        const auto high = placedIn(area, top, spread.p2()).toPoint();
        if (low.y() - high.y() > 2)
            painter.fillRect(high.x() - 1, high.y(), pixelsPerStep, low.y() - high.y(), color);
    }
}

void Curve::stroke(QPainter& painter, const QRectF& area, double top, const QColor& color, bool isDashed) const
{
    painter.setRenderHint(QPainter::Antialiasing, !isDashed);
    painter.setPen(isDashed ? QPen(color, 1, Qt::DashLine) : QPen(color, 1.4, Qt::SolidLine, Qt::FlatCap));
    for (const auto& stretch : m_stretches) {
        const auto points = placedIn(area, top, stretch);
        QList<QLineF> segments;
        for (qsizetype i = 1; i < points.size(); ++i)
            segments.emplace_back(points[i - 1], points[i]);
        // A wide polyline is stroked as one outline, which takes many times as long.
        painter.drawLines(segments);
    }
}

} // namespace leash::ui
