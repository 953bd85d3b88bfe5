#include "ui/device/StatusLine.h"

#include "ui/graphs/SensorPanel.h"

namespace leash::ui {
namespace {

/// Numbers that change faster than this cannot be read.
constexpr Duration statusPeriod = 450ms;

std::pair<QString, Tone> stateOf(const std::vector<const JobView*>& running, bool areAllPaused, CapInForce inForce,
                                 double share)
{
    const auto isPaused = [](const JobView* job) { return job->state() == "paused"; };
    if (running.empty() ? areAllPaused : std::ranges::all_of(running, isPaused))
        return {StatusLine::tr("Paused"), Tone::Limit};
    if (std::ranges::all_of(running,
                            [&](const JobView* job) { return job->activityText() == "idle" || isPaused(job); }))
        return {StatusLine::tr("Idle"), Tone::Muted};

    double jobCaps = 0;
    for (const auto* job : running)
        jobCaps += job->activityText() == "running" ? job->cap.fraction() : 0;
    if (jobCaps == 0) {
        const auto activity = qtText((*std::ranges::find_if_not(running, isPaused))->activityText());
        return {capitalized(activity), Tone::Accent};
    }
    if (inForce.reason > CapReason::Alone)
        return {capitalized(qtText(describe(inForce.reason))), Tone::Limit};
    if (std::ranges::any_of(running, [](const JobView* job) { return job->capInForce.reason == CapReason::Others; }))
        return {capitalized(qtText(describe(CapReason::Others))), Tone::Limit};
    const auto cap = inForce.cap;
    const double limit = std::min(jobCaps, cap.fraction());
    if (limit >= 1 || share < 0.9 * limit)
        return {StatusLine::tr("Running"), Tone::Accent};
    return {limit < cap.fraction() ? StatusLine::tr("Holding at job cap") : StatusLine::tr("Holding at cap"),
            Tone::Good};
}

} // namespace

StatusLine::StatusLine(Monitor& monitor, const JobModel& jobs, const Dashboard& dashboard)
    : m_monitor(monitor)
    , m_jobs(jobs)
    , m_dashboard(dashboard)
    , m_row(new QHBoxLayout(this))
    , m_state(new Label)
    , m_remark(new Label({}, Tone::Limit))
{
    m_state->setObjectName("state");
    m_state->setFont(scaledFont(1.2, QFont::DemiBold));
    m_state->setFixedSize(m_state->fontMetrics().size(0, "● " + tr("Temperature ceiling")) + QSize(16, 2));
    m_row->setContentsMargins({});
    m_row->addWidget(m_state);
    m_ours = addFigure(tr("Ours"));
    m_others = addFigure(tr("Others"));
    m_load = addFigure(tr("Device"));
    m_median = addFigure(tr("p50"));
    m_tail = addFigure(tr("p99"));
    m_temperature = addFigure(tr("Temp"));
    m_remark->setObjectName("remark");
    m_remark->setMinimumWidth(1);
    m_remark->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_row->addWidget(m_remark, 1);
    showState(tr("Starting"), Tone::Muted);

    // Straight after collecting: at any later moment, the dispatches since would be missing from our share.
    connect(&monitor, &Monitor::collected, this, [this] {
        if (Clock::now() >= m_due && isOnScreen(*this))
            refresh();
    });
    connect(&monitor, &Monitor::deviceChanged, this, &StatusLine::refresh);
}

StatusLine::Figure StatusLine::addFigure(const QString& name)
{
    const Figure figure{new Label(name, Tone::Muted), new Label(noValue())};
    figure.value->setFont(m_state->font());
    // A fixed size keeps the row still, and spares the window a new layout for every new number.
    figure.value->setFixedSize(figure.value->fontMetrics().horizontalAdvance("888 ms") + 12, m_state->height());
    m_row->addWidget(figure.name);
    m_row->addWidget(figure.value);
    return figure;
}

void StatusLine::showState(const QString& text, Tone tone)
{
    m_state->setText("● " + text);
    m_state->setTone(tone);
}

void StatusLine::refresh()
{
    m_due = Clock::now() + statusPeriod;
    const auto* watched = m_monitor.watched();
    if (!watched) {
        showState(tr("No device"), Tone::Bad);
        return;
    }
    const auto now = Clock::now();
    const double share = watched->timeline.share(now);
    const auto [text, tone] = stateOf(m_jobs.runningOn(watched->place), m_jobs.areAllHeld(), watched->inForce, share);
    showState(text, tone);

    const auto latencies = watched->timeline.latencies(m_dashboard.length(), now);
    const auto quantileText = [&](double fraction) {
        const auto latency = latencies.quantile(fraction);
        return latency ? qtText(formatDuration(*latency)) : noValue();
    };
    m_ours.value->setText(QString("%1 %").arg(qRound(100 * share)));
    m_load.name->setText(nameOf(Gauge::Busy, watched->isCpu()));
    // Without a count of its own, it is what the graph shows: the device's load less ours.
    auto others = valueOf(watched->reading, Gauge::Others);
    if (const auto busy = watched->reading.busyPercent; busy && !others)
        others = std::max(*busy - 100 * share, 0.0);
    m_others.value->setText(others ? QString("%1 %").arg(qRound(*others)) : noValue());
    m_remark->setText(capitalized(qtText(watched->reading.remark())));
    m_load.value->setText(readingText(watched->reading, Gauge::Busy));
    m_median.value->setText(quantileText(0.5));
    m_tail.value->setText(quantileText(0.99));
    for (auto* label : {m_temperature.name, m_temperature.value})
        label->setVisible(!watched->timeline.series(Gauge::Temperature).isEmpty());
    m_temperature.value->setText(readingText(watched->reading, Gauge::Temperature));
}

} // namespace leash::ui
