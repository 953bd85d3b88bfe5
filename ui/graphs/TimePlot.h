#pragma once

#include "ui/graphs/Frame.h"
#include "ui/graphs/Plot.h"
#include "ui/graphs/TimeAxis.h"

namespace leash::ui {

/// A graph over the shared time axis. The wheel zooms it, a drag pans it, and a drag with Shift or with the right
/// button selects.
class TimePlot : public Plot {
    Q_OBJECT

public:
    TimePlot(const QString& name, TimeAxis& axis);

    void display(std::shared_ptr<const Frame> frame, const Subject& subject);

    double xOf(Instant time) const;
    Instant timeAt(double x) const;

    /// In pixels, from where this graph shows a dispatch; nothing if it does not show it.
    virtual std::optional<double> distanceTo(const DispatchRecord& record, QPointF position) const;

    /// The phase that is drawn there, if any.
    virtual std::optional<JobPhase> phaseAt(QPointF /*position*/) const { return std::nullopt; }

signals:
    /// Nothing once the pointer has left, or has begun to drag.
    void pointedAt(std::optional<QPointF> position);

protected:
    const Frame& frame() const { return *m_frame; }
    const TimeAxis& timeAxis() const { return m_axis; }

    /// Takes what the next replot needs, since the subject may be gone by a later one.
    virtual void prepare(const Subject& subject) = 0;

    void setLine(QCPGraph* line, const Series& series, double unit = 1) const;

    /// At least a pixel wide.
    QRect rectOf(Span span, int top, int height) const;
    double distanceAlongTime(Span span, double x) const;

    void drawMarks(QPainter& painter) const override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override { mousePressEvent(event); }
    void leaveEvent(QEvent* event) override;

private:
    struct Drag {
        double fromX = 0;
        Instant grabbed;
        bool selects = false;
        bool hasMoved = false;
    };

    TimeAxis& m_axis;
    std::shared_ptr<const Frame> m_frame = std::make_shared<Frame>();
    Instant m_origin;
    std::optional<Drag> m_drag;
};

/// How much a turn of the wheel multiplies the time in view.
double zoomFactorOf(const QWheelEvent& event);

} // namespace leash::ui
