#pragma once

#include "ui/graphs/Plot.h"
#include "ui/graphs/TimeAxis.h"

namespace leash::ui {

/// All that there is to see, with our share as bars and the longest dispatches as dots. The view is a window on it,
/// which can be dragged, or stretched by its edges.
class OverviewPlot : public Plot {
    Q_OBJECT

public:
    explicit OverviewPlot(TimeAxis& axis);

    void display(const Timeline& timeline);
    double xOf(Instant time) const;

protected:
    void drawMarks(QPainter& painter) const override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override { mousePressEvent(event); }

private:
    enum class Part { Outside, Start, Middle, End };

    struct Drag {
        Part part = Part::Middle;
        Instant grabbed;
        Span view;
    };

    Instant timeAt(double x) const;
    QRectF viewRect() const;
    Part partAt(double x) const;
    void drawColumns(QCPPainter& painter) const;

    TimeAxis& m_axis;
    Span m_span{Instant{}, Instant(1s)};
    std::vector<Activity> m_columns;
    std::optional<Drag> m_drag;
};

} // namespace leash::ui
