#pragma once

#include "core/monitor/timeline/LatencyBins.h"
#include "ui/graphs/Plot.h"

namespace leash::ui {

/// How the latencies of the dispatches of a span are distributed, with their p50 and p99.
class HistogramPlot : public Plot {
public:
    HistogramPlot();

    void display(LatencyBins latencies);

private:
    void drawBars(QCPPainter& painter) const;
    void drawQuantiles(QCPPainter& painter) const;

    LatencyBins m_latencies;
};

} // namespace leash::ui
