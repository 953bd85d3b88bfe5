#include "ui/graphs/TimePlot.h"

#include <bit>

namespace leash::ui {
namespace {

constexpr double wheelNotch = 120;

/// Ticks at round times, as many as have room for their labels.
class TimeTicker : public QCPAxisTicker {
public:
    TimeTicker(const TimeAxis& axis, const Plot& plot)
        : m_axis(axis)
        , m_plot(plot)
    {
    }

protected:
    double getTickStep(const QCPRange& range) override
    {
        static constexpr auto steps = std::to_array<Duration>(
            {10us, 20us, 50us, 100us, 200us, 500us, 1ms,  2ms,   5ms,   10ms,  20ms, 50ms, 100ms, 200ms, 500ms, 1s,  2s,
             5s,   10s,  15s,  30s,   1min,  2min,  5min, 10min, 15min, 30min, 1h,   2h,   6h,    12h,   24h,   168h});
        const int sample = m_plot.fontMetrics().horizontalAdvance("0");
        m_step = *std::find_if(steps.begin(), steps.end() - 1, [&](Duration step) {
            const auto label = m_axis.tickText(fromSeconds(range.lower) - step, step);
            return toSeconds(step) / range.size() * m_plot.axisRect()->width() >= (label.size() + 5) * sample;
        });
        return toSeconds(m_step);
    }

    int getSubTickCount(double /*step*/) override { return 0; }

    QString getTickLabel(double tick, const QLocale&, QChar, int) override
    {
        return m_axis.tickText(std::llround(tick / toSeconds(m_step)) * m_step, m_step);
    }

private:
    const TimeAxis& m_axis;
    const Plot& m_plot;
    Duration m_step = 1s;
};

} // namespace

double zoomFactorOf(const QWheelEvent& event)
{
    return std::pow(0.75, std::clamp(event.angleDelta().y() / wheelNotch, -20.0, 20.0));
}

TimePlot::TimePlot(const QString& name, TimeAxis& axis)
    : Plot(name)
    , m_axis(axis)
{
    xAxis->setTicker(QSharedPointer<TimeTicker>::create(axis, *this));
    xAxis->setTickLabels(false);
    for (const auto signal : {&TimeAxis::cursorChanged, &TimeAxis::selectionChanged})
        connect(&axis, signal, this, [this] { update(); });
}

void TimePlot::display(std::shared_ptr<const Frame> frame, const Subject& subject)
{
    m_frame = std::move(frame);
    m_origin = m_axis.origin();
    xAxis->setRange(toSeconds(m_frame->view.start - m_origin), toSeconds(m_frame->view.end - m_origin));
    prepare(subject);
    replot();
}

double TimePlot::xOf(Instant time) const
{
    // Far enough out to keep the slope of a line, and near enough for the rasteriser.
    const double part =
        std::clamp(toSeconds(time - m_frame->view.start) / toSeconds(m_frame->view.length()), -8.0, 8.0);
    return axisRect()->left() + part * axisRect()->width();
}

Instant TimePlot::timeAt(double x) const
{
    return m_axis.view().start + scaled(m_axis.view().length(), (x - axisRect()->left()) / axisRect()->width());
}

QRect TimePlot::rectOf(Span span, int top, int height) const
{
    const int left = qRound(xOf(span.start));
    return {left, top, std::max(qRound(xOf(span.end)) - left, 1), height};
}

double TimePlot::distanceAlongTime(Span span, double x) const
{
    return std::max({xOf(span.start) - x, x - xOf(span.end), 0.0});
}

std::optional<double> TimePlot::distanceTo(const DispatchRecord& record, QPointF position) const
{
    return m_frame->dispatches ? std::optional(distanceAlongTime(record.span, position.x())) : std::nullopt;
}

void TimePlot::setLine(QCPGraph* line, const Series& series, double unit) const
{
    const Duration step(
        std::bit_ceil<std::uint64_t>(m_frame->view.length().count() / std::max(axisRect()->width(), 1)));
    QVector<QCPGraphData> points;
    for (const auto& [time, value] : series.trace(m_frame->view, step))
        points.append({toSeconds(time - m_origin), value / unit});
    line->setAdaptiveSampling(false);
    line->data()->set(points, true);
}

void TimePlot::drawMarks(QPainter& painter) const
{
    const auto area = axisRect()->rect();
    painter.setClipRect(area);
    if (const auto selection = m_axis.selection()) {
        const auto band = rectOf(*selection, area.top(), area.height());
        auto veil = color(Tone::Accent);
        veil.setAlpha(40);
        painter.fillRect(band, veil);
        for (const int x : {band.left(), band.right()})
            painter.fillRect(x, area.top(), 1, area.height(), color(Tone::Accent));
    }
    if (const auto time = m_axis.cursor())
        painter.fillRect(qRound(xOf(*time)), area.top(), 1, area.height(), color(Tone::Text));
}

void TimePlot::wheelEvent(QWheelEvent* event)
{
    const auto [across, along] = event->angleDelta();
    const auto view = m_axis.view();
    if (std::abs(across) > std::abs(along))
        m_axis.pan(scaled(view.length(), -across / wheelNotch / 10));
    else if (along != 0)
        m_axis.zoom(zoomFactorOf(*event), std::clamp(timeAt(event->position().x()), view.start, view.end));
    event->accept();
}

void TimePlot::mousePressEvent(QMouseEvent* event)
{
    const double x = event->position().x();
    m_drag = Drag{x, timeAt(x), event->button() == Qt::RightButton || event->modifiers().testFlag(Qt::ShiftModifier)};
}

void TimePlot::mouseMoveEvent(QMouseEvent* event)
{
    const auto position = event->position();
    if (!m_drag) {
        const bool isWithin = position.x() >= axisRect()->left() && position.x() <= axisRect()->right();
        emit pointedAt(isWithin ? std::optional(position) : std::nullopt);
        return;
    }
    if (!m_drag->hasMoved) {
        if (std::abs(position.x() - m_drag->fromX) < 4)
            return;
        m_drag->hasMoved = true;
        setCursor(m_drag->selects ? Qt::SizeHorCursor : Qt::ClosedHandCursor);
        emit pointedAt(std::nullopt);
        if (m_drag->selects)
            m_axis.setLive(false);
    }
    const auto time = timeAt(position.x());
    if (m_drag->selects)
        m_axis.select(overlapOf({std::min(m_drag->grabbed, time), std::max(m_drag->grabbed, time)}, m_axis.view()));
    else
        m_axis.pan(m_drag->grabbed - time);
}

void TimePlot::mouseReleaseEvent(QMouseEvent*)
{
    if (const auto drag = std::exchange(m_drag, std::nullopt); drag && !drag->hasMoved)
        m_axis.select(std::nullopt);
    unsetCursor();
}

void TimePlot::leaveEvent(QEvent*)
{
    emit pointedAt(std::nullopt);
}

} // namespace leash::ui
