#include "ui/graphs/SensorPlot.h"

#include "core/base/Text.h"
#include "ui/base/Widgets.h"

namespace leash::ui {
namespace {

QString unitOf(Gauge gauge)
{
    constexpr std::array<const char*, gaugeCount> units{"%", "GiB", "W", "MHz", "°C", "rpm", "%", "%"};
    return units.at(static_cast<std::size_t>(gauge));
}

} // namespace

QString nameOf(Gauge gauge, bool isCpu)
{
    switch (gauge) {
    case Gauge::Busy: return isCpu ? SensorPlot::tr("CPU load") : SensorPlot::tr("Device");
    case Gauge::Memory: return isCpu ? SensorPlot::tr("RAM") : SensorPlot::tr("VRAM");
    case Gauge::Power: return SensorPlot::tr("Power");
    case Gauge::CoreClock: return SensorPlot::tr("Clock");
    case Gauge::Temperature: return SensorPlot::tr("Temp");
    case Gauge::Fan: return SensorPlot::tr("Fan");
    case Gauge::Others: return SensorPlot::tr("Others");
    case Gauge::CapPercent: break;
    }
    return SensorPlot::tr("Cap");
}

QString gaugeText(Gauge gauge, std::optional<double> value)
{
    if (!value)
        return noValue();
    if (gauge == Gauge::Memory)
        return qtText(formatBytes(static_cast<std::uint64_t>(*value)));
    return QString("%1 %2").arg(qRound(*value)).arg(unitOf(gauge));
}

SensorPlot::SensorPlot(TimeAxis& axis, Gauge gauge, Size size)
    : TimePlot({}, axis)
    , m_gauge(gauge)
{
    setGauge(gauge);
    addGraph();
    addDrawing(Depth::Overlay, [this](QCPPainter& painter) {
        if (graph()->data()->isEmpty())
            drawNotice(painter, tr("no reading"));
    });
    const int line = fontMetrics().height();
    if (size == Size::Sparkline) {
        axisRect()->setMargins({1, 2, 1, 3});
        setMinimumSize(line * 4, line);
        hideAxis(xAxis);
        hideAxis(yAxis);
        return;
    }
    setTimeMargins(line / 2, line / 2);
    setMinimumHeight(line * 3);
    yAxis->ticker()->setTickCount(2);
    addDrawing(Depth::Overlay, [this](QCPPainter& painter) {
        drawNote(painter, axisRect()->center().y(), m_caption, color(Tone::Muted));
    });
}

void SensorPlot::setGauge(Gauge gauge)
{
    m_gauge = gauge;
    setAccessibleName(tr("%1 over time").arg(nameOf(gauge, false)));
}

void SensorPlot::drawMarks(QPainter& painter) const
{
    if (!graph()->data()->isEmpty())
        TimePlot::drawMarks(painter);
}

void SensorPlot::prepare(const Subject& subject)
{
    m_caption = nameOf(m_gauge, subject.isCpu) + '\n' + unitOf(m_gauge);
    setLine(graph(), subject.timeline->series(m_gauge), m_gauge == Gauge::Memory ? 1 << 30 : 1);
    bool isFound = false;
    const auto range = graph()->getValueRange(isFound);
    yAxis->setTickLabels(isFound);
    // With some room, so that a wobble of a percent does not look like a swing.
    if (const double room = range.upper == 0 ? 1 : std::abs(range.upper) * 0.08; isFound)
        yAxis->setRange(range.lower - room, range.upper + room);
}

} // namespace leash::ui
