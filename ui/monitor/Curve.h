#pragma once

#include "core/monitor/timeline/Trend.h"

#include <QColor>
#include <QPolygonF>

class QPainter;

namespace leash::ui {

/// The part of a trend that is in view. The Monitor paints these itself: it has dozens, is left open all day, and
/// must cost a small part of what as many QCustomPlots would.
class Curve {
public:
    /// In as much detail as `width` pixels can show.
    Curve(const Trend& trend, Span view, int width);

    double peak() const;

    /// In all of these, `top` is the value at the top of `area`, and zero is at its bottom.
    void fill(QPainter& painter, const QRectF& area, double top, const QColor& color) const;
    void stroke(QPainter& painter, const QRectF& area, double top, const QColor& color, bool isDashed = false) const;

    /// The line goes through means. This adds each one's extremes, so that a spike shows at any range.
    void drawSpread(QPainter& painter, const QRectF& area, double top, const QColor& color) const;

private:
    // x runs from 0 to 1 across the view.
    std::vector<QPolygonF> m_stretches; // between gaps
    std::vector<QLineF> m_spreads;      // from the least to the most
};

} // namespace leash::ui
