#pragma once

#include "ui/base/Widgets.h"
#include "ui/device/Monitor.h"
#include "ui/jobs/JobModel.h"

#include <QActionGroup>
#include <QStackedWidget>

namespace leash::ui {

class HistogramPlot;
class LatencyPlot;
class SensorPanel;
class SharePlot;

/// The graphs of the chosen device, or the reason why there are none.
class Dashboard : public QStackedWidget {
    Q_OBJECT

public:
    Dashboard(Monitor& monitor, const JobModel& jobs);

    /// One for each of Timeline::zooms.
    QList<QAction*> zoomActions() const { return m_zooms.actions(); }
    int zoom() const;
    void setZoom(int zoom);
    Duration length() const { return Timeline::zooms.at(zoom()); }

    /// Replots every graph.
    void redraw();

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makeGraphs();
    QWidget* makeSide();
    QWidget* makeNotice();
    void showDevice();
    void redrawWhatIsDue();
    void redrawGraphs(const Watched& watched);
    void redrawSide(const Watched& watched);

    Monitor& m_monitor;
    const JobModel& m_jobs;
    QActionGroup m_zooms{this};
    SharePlot* m_share = nullptr;
    LatencyPlot* m_latency = nullptr;
    HistogramPlot* m_histogram = nullptr;
    SensorPanel* m_sensors = nullptr;
    Label* m_loadLegend = nullptr;
    Label* m_lost = nullptr;
    Label* m_count = nullptr;
    Label* m_noticeTitle = nullptr;
    Label* m_noticeText = nullptr;
    Duration m_slice{}; // of the latest job
    Instant m_graphsDue;
    Instant m_sideDue;
};

} // namespace leash::ui
