#pragma once

#include "ui/graphs/Plot.h"
#include "ui/history/Replay.h"

namespace leash::ui {

/// What OverlayPlot draws of a job, in seconds from its first dispatch.
struct OverlayCurves {
    QPolygonF share; // in percent
    QPolygonF latencies;
    double length = 0; // until its last dispatch has ended

    static OverlayCurves of(const history::Recording& recording);
};

/// The share or the dispatch times of two jobs, on one axis from each job's first dispatch.
class OverlayPlot : public Plot {
public:
    enum class Quantity { Share, Latency };
    static constexpr std::array tones{Tone::Limit, Tone::Accent}; // of the earlier job, and of the later

    explicit OverlayPlot(Quantity quantity);

    void display(const std::array<OverlayCurves, 2>& jobs);

private:
    void drawJobs(QCPPainter& painter) const;

    Quantity m_quantity;
    std::array<OverlayCurves, 2> m_jobs;
};

} // namespace leash::ui
