#include "ui/graphs/Dashboard.h"

#include "core/base/Text.h"
#include "ui/graphs/Graphs.h"
#include "ui/graphs/SharePlot.h"

namespace leash::ui {
namespace {

/// Each a little under a multiple of the monitor's period, whose ticks they are rounded up to.
constexpr Duration sidePeriod = 450ms;
constexpr Duration idlePeriod = 1950ms;

/// Readings and dispatches are this late at most.
constexpr Duration timeToSettle = 2s;

} // namespace

Dashboard::Dashboard(Monitor& monitor, const JobModel& jobs)
    : m_monitor(monitor)
    , m_jobs(jobs)
    , m_graphs(new Graphs)
{
    addWidget(makeNotice());
    addWidget(m_graphs);
    setFocusProxy(m_graphs);
    makeActions();

    connect(&m_graphs->axis(), &TimeAxis::viewChanged, this, &Dashboard::showView);
    connect(&monitor, &Monitor::deviceChanged, this, &Dashboard::showDevice);
    connect(&monitor, &Monitor::collected, this, &Dashboard::redrawWhatIsDue);
    connect(&monitor, &Monitor::capChanged, this, [this] { m_mainDrawn = {}; });
    connect(&m_graphs->sharePlot(), &SharePlot::capDragged, &monitor, &Monitor::applyCap);
    connect(&m_graphs->sharePlot(), &SharePlot::capDropped, &monitor, &Monitor::setCap);
    setZoom(0);
}

void Dashboard::makeActions()
{
    m_zooms.setExclusionPolicy(QActionGroup::ExclusionPolicy::ExclusiveOptional);
    for (const auto& text : {tr("10 s"), tr("1 min"), tr("10 min"), tr("1 h")}) {
        const auto zoom = static_cast<int>(zoomActions().size());
        auto* action = m_zooms.addAction(makeAction(this, "zoom", text, {QString("Ctrl+%1").arg(zoom + 1)}));
        action->setCheckable(true);
        connect(action, &QAction::triggered, this, [this, zoom] { setZoom(zoom); });
        m_graphs->addButton(action);
    }
    m_live = makeAction(this, "live", tr("Live"), {Qt::Key_L});
    m_live->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    m_live->setCheckable(true);
    connect(m_live, &QAction::triggered, &m_graphs->axis(), &TimeAxis::setLive);
    m_graphs->addButton(m_live);
    addAction(m_live);
    addActions(m_graphs->actions());
}

QWidget* Dashboard::makeNotice()
{
    m_noticeTitle = new Label(tr("Looking for devices…"));
    m_noticeTitle->setFont(scaledFont(1.4, QFont::DemiBold));
    m_noticeText = new Label({}, Tone::Muted);
    m_noticeText->setObjectName("notice");

    auto* tile = new Tile;
    auto* column = new QVBoxLayout(tile);
    column->addStretch();
    for (auto* label : {m_noticeTitle, m_noticeText}) {
        label->setAlignment(Qt::AlignCenter);
        label->setWordWrap(true);
        column->addWidget(label);
    }
    column->addStretch();
    return tile;
}

void Dashboard::setZoom(int zoom)
{
    m_zoom = zoom >= 0 && zoom < std::ssize(zooms) ? zoom : 0;
    m_graphs->axis().showLast(length());
}

void Dashboard::showView()
{
    const auto& axis = m_graphs->axis();
    m_live->setChecked(axis.isLive());
    for (std::size_t zoom = 0; zoom < zooms.size(); ++zoom)
        zoomActions().at(zoom)->setChecked(axis.view().length() == zooms.at(zoom));
}

void Dashboard::showDevice()
{
    const auto* device = m_monitor.device();
    const auto* watched = m_monitor.watched();
    setCurrentIndex(watched ? 1 : 0);
    if (!watched) {
        m_noticeTitle->setText(tr("There is no device"));
        m_noticeText->setText(m_monitor.whyNoDevice());
        return;
    }
    m_slice = (device ? *device : DeviceInfo{}).defaultSlice();
    redraw();
}

void Dashboard::showEvent(QShowEvent* event)
{
    QStackedWidget::showEvent(event);
    redraw();
}

void Dashboard::redraw()
{
    m_mainDrawn = m_sideDrawn = {};
    redrawWhatIsDue();
}

void Dashboard::redrawWhatIsDue()
{
    const auto now = Clock::now();
    auto& axis = m_graphs->axis();
    axis.advance(now);
    const auto* watched = m_monitor.watched();
    if (!watched || !isOnScreen(*this))
        return;
    m_graphs->setSubject(subjectOf(*watched));
    if (const auto lost = m_monitor.lost(); lost > 0) {
        m_graphs->setWarning(
            tr("%1 came too fast to be shown").arg(qtText(formatCount(lost, "dispatch", "dispatches"))));
    }

    const auto view = axis.view();
    const auto lastActive = watched->timeline.lastActive();
    const bool isBusy = axis.isLive() && (lastActive > view.start || m_mainDrawn < lastActive);
    // A view of the past changes only with the cap's handle, or when a long dispatch that reaches into it ends.
    const bool isStill = !axis.isLive() && m_mainDrawn > std::max(view.end + timeToSettle, lastActive);
    // A long stretch of time scrolls by less than a pixel in a second.
    const auto period = isBusy ? std::min(view.length() / 400, sidePeriod) : idlePeriod;
    if (!isStill && now - m_mainDrawn >= period) {
        m_mainDrawn = now;
        m_graphs->redrawMain();
    }
    if (now - m_sideDrawn >= std::max(period, sidePeriod)) {
        m_sideDrawn = now;
        m_graphs->redrawOverview();
        if (!isStill)
            m_graphs->redrawSide();
    }
}

Subject Dashboard::subjectOf(const Watched& watched)
{
    for (const auto* job : m_jobs.runningOn(watched.place)) {
        if (job->status.slice > 0ns)
            m_slice = job->status.slice;
    }
    const auto nameOfJob = [&jobs = m_jobs](JobId id) {
        const auto* job = jobs.find(id);
        return job ? qtText(job->record.request.name()) : QString();
    };
    const auto* device = m_monitor.device();
    return {qtText(device             ? device->name
                       : watched.card ? watched.card->name
                                      : watched.key),
            &watched.timeline,
            nameOfJob,
            watched.isCpu(),
            watched.inForce.reason == CapReason::Others ? briefSliceOf(m_slice) : m_slice,
            watched.hasOpenCl() ? std::optional(watched.inForce) : std::nullopt,
            watched.reading};
}

} // namespace leash::ui
