#pragma once

#include "core/history/sweep/Sweep.h"
#include "ui/graphs/Plot.h"

namespace leash::ui {

/// A bar of GPU time for each value of a sweep, with a whisker from its shortest run to its longest. The fastest is
/// named, and a value that failed is crossed out.
class SweepPlot : public Plot {
public:
    SweepPlot();

    void display(const sweep::Sweep& sweep);

protected:
    bool event(QEvent* event) override;

private:
    struct Bar {
        QString value;
        std::optional<Duration> time;
        std::vector<Duration> runs; // from the shortest
        bool hasFailed = false;
        QString toolTip;
    };

    void drawBars(QCPPainter& painter) const;
    void drawLabels(QCPPainter& painter) const;
    double slotWidth() const;

    std::vector<Bar> m_bars;
    std::optional<std::size_t> m_fastest;
    QString m_label;
};

} // namespace leash::ui
