#include "ui/graphs/Dashboard.h"

#include "core/base/Text.h"
#include "ui/graphs/HistogramPlot.h"
#include "ui/graphs/LatencyPlot.h"
#include "ui/graphs/SensorPanel.h"
#include "ui/graphs/SharePlot.h"

namespace leash::ui {
namespace {

/// Each a little under a multiple of the monitor's period, whose ticks they are rounded up to.
constexpr Duration sidePeriod = 450ms;
constexpr Duration slowestGraphPeriod = 450ms;

Label* legendEntry(const QString& text, Tone tone)
{
    auto* label = new Label(text, tone);
    label->setFont(scaledFont(0.88));
    // On a small screen it is cut short, rather than keep the window wide.
    label->setMinimumWidth(1);
    return label;
}

} // namespace

Dashboard::Dashboard(Monitor& monitor, const JobModel& jobs)
    : m_monitor(monitor)
    , m_jobs(jobs)
{
    for (const auto& text : {tr("10 s"), tr("1 min"), tr("10 min"), tr("1 h")}) {
        const QKeySequence keys(QString("Ctrl+%1").arg(zoomActions().size() + 1));
        m_zooms.addAction(makeAction(this, "zoom", text, {keys}))->setCheckable(true);
    }
    setZoom(0);

    auto* page = new QWidget;
    auto* row = new QHBoxLayout(page);
    row->setContentsMargins({});
    row->setSpacing(8);
    row->addWidget(makeGraphs(), 1);
    row->addWidget(makeSide());
    addWidget(makeNotice());
    addWidget(page);

    connect(&m_zooms, &QActionGroup::triggered, this, &Dashboard::redraw);
    connect(&monitor, &Monitor::deviceChanged, this, &Dashboard::showDevice);
    connect(&monitor, &Monitor::collected, this, &Dashboard::redrawWhatIsDue);
    connect(&monitor, &Monitor::capChanged, this, [this] { m_graphsDue = {}; });
    connect(m_share, &SharePlot::capDragged, &monitor, &Monitor::applyCap);
    connect(m_share, &SharePlot::capDropped, &monitor, &Monitor::setCap);
}

QWidget* Dashboard::makeGraphs()
{
    auto* shareHeader = new QHBoxLayout;
    shareHeader->setSpacing(12);
    shareHeader->addWidget(Label::heading(tr("Share")));
    shareHeader->addWidget(legendEntry(tr("■ ours, by job"), Tone::Accent));
    shareHeader->addWidget(legendEntry(tr("■ others"), Tone::Muted));
    shareHeader->addWidget(m_loadLegend = legendEntry({}, Tone::Muted));
    shareHeader->addWidget(legendEntry(tr("━ cap (drag it)"), Tone::Limit));
    shareHeader->addStretch();
    auto* zoomButtons = new QHBoxLayout;
    zoomButtons->setSpacing(0);
    for (auto* action : zoomActions()) {
        auto* button = buttonFor(action);
        button->setAutoRaise(true);
        button->setAccessibleName(tr("Show the last %1").arg(action->text()));
        zoomButtons->addWidget(button);
    }
    shareHeader->addLayout(zoomButtons);

    auto* latencyHeader = new QHBoxLayout;
    latencyHeader->setSpacing(12);
    latencyHeader->addWidget(Label::heading(tr("Latency")));
    latencyHeader->addWidget(legendEntry(tr("▪ one dispatch"), Tone::Accent));
    latencyHeader->addStretch();
    latencyHeader->addWidget(m_lost = legendEntry({}, Tone::Bad));

    auto* tile = new Tile;
    auto* column = new QVBoxLayout(tile);
    column->setContentsMargins(12, 6, 8, 6);
    column->setSpacing(2);
    column->addLayout(shareHeader);
    column->addWidget(m_share = new SharePlot, 5);
    column->addLayout(latencyHeader);
    column->addWidget(m_latency = new LatencyPlot, 4);
    return tile;
}

QWidget* Dashboard::makeSide()
{
    auto* header = new QHBoxLayout;
    header->addWidget(Label::heading(tr("Histogram")));
    header->addWidget(m_count = legendEntry({}, Tone::Muted), 1);
    m_count->setAlignment(Qt::AlignRight | Qt::AlignVCenter);

    auto* tile = new Tile;
    tile->setFixedWidth(fontMetrics().horizontalAdvance('0') * 34);
    auto* column = new QVBoxLayout(tile);
    column->setContentsMargins(12, 11, 12, 6);
    column->addWidget(Label::heading(tr("Sensors")));
    column->addWidget(m_sensors = new SensorPanel, 5);
    column->addSpacing(6);
    column->addLayout(header);
    column->addWidget(m_histogram = new HistogramPlot, 4);
    return tile;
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

int Dashboard::zoom() const
{
    return static_cast<int>(zoomActions().indexOf(m_zooms.checkedAction()));
}

void Dashboard::setZoom(int zoom)
{
    zoomActions().value(zoom, zoomActions().constFirst())->trigger();
}

void Dashboard::showDevice()
{
    const auto* device = m_monitor.device();
    const auto* watched = m_monitor.watched();
    setCurrentIndex(watched ? 1 : 0);
    if (!watched) {
        m_noticeTitle->setText(tr("There is no OpenCL device"));
        m_noticeText->setText(m_monitor.whyNoDevice());
        return;
    }
    m_loadLegend->setText(watched->isCpu() ? tr("─ CPU load") : tr("─ device total"));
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
    m_graphsDue = m_sideDue = {};
    redrawWhatIsDue();
}

void Dashboard::redrawWhatIsDue()
{
    const auto* watched = m_monitor.watched();
    if (!watched || !isOnScreen(*this))
        return;
    const auto now = Clock::now();
    if (now >= m_graphsDue) {
        // A long stretch of time scrolls by less than a pixel in a second.
        m_graphsDue = now + std::min(length() / 400, slowestGraphPeriod);
        redrawGraphs(*watched);
    }
    if (now >= m_sideDue) {
        m_sideDue = now + sidePeriod;
        redrawSide(*watched);
    }
}

void Dashboard::redrawGraphs(const Watched& watched)
{
    for (const auto* job : m_jobs.runningOn(watched.place)) {
        if (job->status.slice > 0ns)
            m_slice = job->status.slice;
    }
    const auto now = Clock::now();
    const auto frame = std::make_shared<const Frame>(
        Frame{now, length(), watched.timeline.columns(length(), now, m_share->axisRect()->width())});
    m_share->display(frame, watched);
    m_latency->display(frame, watched.inForce.reason == CapReason::Others ? briefSliceOf(m_slice) : m_slice);
    if (const auto lost = m_monitor.lost(); lost > 0)
        m_lost->setText(tr("%1 came too fast to be shown").arg(qtText(formatCount(lost, "dispatch", "dispatches"))));
}

void Dashboard::redrawSide(const Watched& watched)
{
    const auto now = Clock::now();
    m_sensors->display({now, length(), watched.timeline.columns(length(), now, m_sensors->sparklineWidth())},
                       watched.reading, watched.isCpu());
    auto latencies = watched.timeline.latencies(length(), now);
    m_count->setText(latencies.count() > 0 ? qtText(formatCount(latencies.count(), "dispatch", "dispatches"))
                                           : QString());
    m_histogram->display(std::move(latencies));
}

} // namespace leash::ui
