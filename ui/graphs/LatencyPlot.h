#pragma once

#include "ui/graphs/Plot.h"

namespace leash::ui {

/// A dot for every dispatch, on a logarithmic axis, and the slice that they aim for. It carries the time axis.
class LatencyPlot : public Plot {
public:
    LatencyPlot();

    void display(std::shared_ptr<const Frame> frame, Duration slice);

private:
    void drawDispatches(QCPPainter& painter) const;
    void drawSlice(QCPPainter& painter) const;

    std::shared_ptr<const Frame> m_frame = std::make_shared<Frame>();
    Duration m_slice = 2ms;
};

} // namespace leash::ui
