#pragma once

#include "ui/base/Widgets.h"
#include "ui/graphs/Frame.h"
#include "ui/graphs/TimeAxis.h"

#include <QPicture>
#include <QTimer>

class QHBoxLayout;

namespace leash::ui {

class HoverCard;
class OverviewPlot;
class SensorPanel;
class SensorPlot;
class SharePlot;
class StatisticsPanel;
class TimePlot;

/// All graphs of one timeline, on one time axis. Its actions move the view and export it; those with plain keys act
/// only while it has the focus.
class Graphs : public QWidget {
    Q_OBJECT

public:
    Graphs();
    ~Graphs() override;

    TimeAxis& axis() { return m_axis; }
    SharePlot& sharePlot() { return *m_share; }

    /// Draws nothing. The timeline must last until it is replaced.
    void setSubject(Subject subject) { m_subject = std::move(subject); }
    void addButton(QAction* action);
    void setWarning(const QString& text) { m_warning->setText(text); }

    /// While the graphs are not on screen, these do nothing.
    void redraw();
    void redrawMain();
    void redrawSide();
    void redrawOverview();

protected:
    bool event(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    struct Pointer {
        TimePlot* plot = nullptr;
        QPointF position;
    };

    QWidget* makeMain();
    QWidget* makeSide();
    void makeActions();
    bool canDraw() const { return m_subject.timeline && isOnScreen(*this); }
    void showHover();
    std::optional<DispatchRecord> dispatchAt(const Pointer& pointer) const;
    void zoomBy(double factor);
    void showLongest();
    QPicture picture();

    TimeAxis m_axis;
    Subject m_subject;
    std::shared_ptr<const Frame> m_frame = std::make_shared<Frame>();
    std::optional<Pointer> m_pointer;
    QTimer m_redrawSoon;

    QWidget* m_side = nullptr;
    QHBoxLayout* m_buttons = nullptr;
    SharePlot* m_share = nullptr;
    SensorPlot* m_enlarged = nullptr;
    std::vector<TimePlot*> m_stack;
    OverviewPlot* m_overview = nullptr;
    SensorPanel* m_sensors = nullptr;
    StatisticsPanel* m_statistics = nullptr;
    HoverCard* m_card = nullptr;
    Label* m_loadLegend = nullptr;
    Label* m_capLegend = nullptr;
    Label* m_hint = nullptr;
    Label* m_dotLegend = nullptr;
    Label* m_warning = nullptr;
};

} // namespace leash::ui
