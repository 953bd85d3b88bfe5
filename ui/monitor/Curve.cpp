#include "ui/monitor/Curve.h"

#include <QPainter>

#include <cmath>

namespace leash::ui {
namespace {

constexpr int pixelsPerStep = 4;

QPolygonF placedIn(const QRectF& area, double top, QPolygonF stretch)
{
    for (auto& point : stretch)
        point = {area.left() + point.x() * area.width(),
                 area.bottom() - std::clamp(point.y() / top, 0.0, 1.0) * area.height()};
    return stretch;
}

} // namespace

Curve::Curve(const Series& series, Span view, int width)
{
    bool isBroken = true;
    for (const auto& [time, value] : series.trace(view, view.length() * pixelsPerStep / std::max(width, 1))) {
        if (std::exchange(isBroken, std::isnan(value)) && !isBroken)
            m_stretches.emplace_back();
        if (!isBroken)
            m_stretches.back().append({toSeconds(time - view.start) / toSeconds(view.length()), value});
    }
}

double Curve::peak() const
{
    double most = 0;
    for (const auto& stretch : m_stretches)
        most = std::max(most, stretch.boundingRect().bottom());
    return most;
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

void Curve::stroke(QPainter& painter, const QRectF& area, double top, const QColor& color, bool isDashed) const
{
    painter.setRenderHint(QPainter::Antialiasing, !isDashed);
    painter.setPen(isDashed ? QPen(color, 1, Qt::DashLine) : QPen(color, 1.4, Qt::SolidLine, Qt::FlatCap));
    for (const auto& stretch : m_stretches) {
        const auto points = placedIn(area, top, stretch);
        // A wide polyline is stroked as one outline, which takes many times as long.
        for (qsizetype i = 1; i < points.size(); ++i)
            painter.drawLine(points[i - 1], points[i]);
    }
}

} // namespace leash::ui
