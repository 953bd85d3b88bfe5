#pragma once

#include "ui/Plot.h"

namespace leash::ui {

/// Our share, stacked by job, with the device's own load and the cap, whose line can be dragged.
class SharePlot : public Plot {
    Q_OBJECT

public:
    SharePlot();

    void display(std::shared_ptr<const Frame> frame, const std::deque<CapChange>& capChanges, Cap cap);

signals:
    void capDragged(leash::Cap cap);
    void capDropped(leash::Cap cap);

protected:
    void recolor() override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    void drawShares(QCPPainter& painter) const;
    void drawCapChanges(QCPPainter& painter) const;
    void drawCapLine(QCPPainter& painter) const;
    double capHeight() const;
    bool isOnCapLine(QPointF position) const;

    std::shared_ptr<const Frame> m_frame = std::make_shared<Frame>();
    std::vector<CapChange> m_capChanges; // the newest first
    Cap m_cap;
    std::optional<double> m_grabOffset; // of the pointer from the line, during a drag
    QCPGraph* m_load = nullptr;
    QCPGraph* m_capHistory = nullptr;
};

} // namespace leash::ui
