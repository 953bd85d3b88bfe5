#pragma once

#include "ui/base/Widgets.h"
#include "ui/device/Monitor.h"
#include "ui/jobs/JobModel.h"

#include <QActionGroup>
#include <QStackedWidget>

namespace leash::ui {

class Graphs;
struct Subject;

/// The live graphs of the chosen device, or the reason why there are none. Its actions are for the View menu.
class Dashboard : public QStackedWidget {
    Q_OBJECT

public:
    static constexpr std::array<Duration, 4> zooms{10s, 1min, 10min, Timeline::liveReach};

    Dashboard(Monitor& monitor, const JobModel& jobs);

    /// One for each of `zooms`, which shows that much, live.
    QList<QAction*> zoomActions() const { return m_zooms.actions(); }

    /// The one that was chosen last.
    int zoom() const { return m_zoom; }
    void setZoom(int zoom);
    Duration length() const { return zooms.at(m_zoom); }

    /// Replots every graph.
    void redraw();

protected:
    void showEvent(QShowEvent* event) override;

private:
    void makeActions();
    QWidget* makeNotice();
    void showDevice();
    void showView();
    void redrawWhatIsDue();
    Subject subjectOf(const Watched& watched);

    Monitor& m_monitor;
    const JobModel& m_jobs;
    Graphs* m_graphs;
    QActionGroup m_zooms{this};
    QAction* m_live = nullptr;
    Label* m_noticeTitle = nullptr;
    Label* m_noticeText = nullptr;
    int m_zoom = 0;
    Duration m_slice{}; // of the latest job
    Instant m_mainDrawn;
    Instant m_sideDrawn;
};

} // namespace leash::ui
