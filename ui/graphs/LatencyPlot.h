#pragma once

#include "ui/graphs/TimePlot.h"

namespace leash::ui {

/// A dot for every dispatch, which zooming in makes a bar, on a logarithmic axis; and the slice that they aim for. It
/// carries the labels of the time axis.
class LatencyPlot : public TimePlot {
    Q_OBJECT

public:
    explicit LatencyPlot(TimeAxis& axis);

    std::optional<double> distanceTo(const DispatchRecord& record, QPointF position) const override;

protected:
    void prepare(const Subject& subject) override;
    void drawMarks(QPainter& painter) const override;

private:
    QRect barOf(const DispatchRecord& record) const;
    void drawDispatches(QCPPainter& painter) const;
    void drawColumns(QCPPainter& painter) const;
    void drawSlice(QCPPainter& painter) const;

    Duration m_slice{};
    bool m_isEmpty = true;
};

} // namespace leash::ui
