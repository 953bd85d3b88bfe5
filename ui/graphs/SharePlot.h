#pragma once

#include "ui/graphs/TimePlot.h"

namespace leash::ui {

/// Our share, stacked by job, under others' use and the device's own load; the cap in force, whose line can be
/// dragged, and the reasons for it; and resets.
class SharePlot : public TimePlot {
    Q_OBJECT

public:
    explicit SharePlot(TimeAxis& axis);

signals:
    void capDragged(leash::Cap cap);
    void capDropped(leash::Cap cap);

protected:
    void prepare(const Subject& subject) override;
    void recolor() override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    void drawReasons(QCPPainter& painter) const;
    void drawOthers(QCPPainter& painter) const;
    void drawShares(QCPPainter& painter) const;
    void drawPeaks(QCPPainter& painter) const;
    void drawResets(QCPPainter& painter) const;
    void drawCapChanges(QCPPainter& painter) const;
    void drawCapLine(QCPPainter& painter) const;
    double capHeight() const;
    bool isOnCapLine(QPointF position) const;

    std::vector<double> m_totals;                        // for each column, the percentage that we and others used
    std::vector<CapChange> m_capChanges;                 // the newest first
    std::vector<std::pair<Span, CapReason>> m_lowerings; // of the cap, below its setting
    std::vector<Instant> m_resets;
    std::optional<Cap> m_cap; // in force, if the card can run jobs
    bool m_isAuto = false;
    std::optional<double> m_grabOffset; // of the pointer from the line, during a drag
    bool m_hasDragged = false;
    QCPGraph* m_load = nullptr;
    QCPGraph* m_capHistory = nullptr;
};

} // namespace leash::ui
