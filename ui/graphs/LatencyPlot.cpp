#include "ui/graphs/LatencyPlot.h"

#include "ui/base/Widgets.h"

namespace leash::ui {
namespace {

constexpr int dotSize = 3;

} // namespace

LatencyPlot::LatencyPlot(TimeAxis& axis)
    : TimePlot(tr("Latency of each dispatch over time"), axis)
{
    xAxis->setTickLabels(true);
    setTimeMargins(fontMetrics().height() / 2, fontMetrics().height() + 8);
    setMinimumHeight(fontMetrics().height() * 4);
    addDrawing(Depth::Data, [this](QCPPainter& painter) { drawDispatches(painter); });
    addDrawing(Depth::Overlay, [this](QCPPainter& painter) { drawSlice(painter); });
}

void LatencyPlot::prepare(const Subject& subject)
{
    m_slice = subject.slice;
    std::optional<QCPRange> seen;
    const auto include = [&](Duration latency) {
        const double seconds = toSeconds(std::max<Duration>(latency, 1us));
        seen = seen.value_or(QCPRange(seconds, seconds)).expanded({seconds, seconds});
    };
    if (frame().dispatches) {
        for (const auto& record : *frame().dispatches)
            include(record.span.length());
    } else {
        for (const auto& column : frame().columns) {
            if (column.longest) {
                include(column.latencies.bins().front().latency());
                include(column.longest->span.length());
            }
        }
    }
    m_isEmpty = !seen;
    if (m_slice > 0ns || m_isEmpty) {
        const auto usual = m_slice > 0ns ? m_slice : 2ms;
        include(usual / 4);
        include(usual * 3);
    }

    // In steps of half a decade, so that the axis does not twitch with every new extreme.
    const auto halves = [](double seconds) { return 2 * std::log10(seconds); };
    setLatencyAxis(yAxis,
                   {std::pow(10, std::floor(halves(seen->lower) - 0.1) / 2) / 1.3,
                    std::pow(10, std::ceil(halves(seen->upper) + 0.1) / 2) * 1.1},
                   axisRect()->height() / (fontMetrics().height() * 5 / 4));
}

QRect LatencyPlot::barOf(const DispatchRecord& record) const
{
    const int y = qRound(yAxis->coordToPixel(toSeconds(std::max<Duration>(record.span.length(), 1us))));
    auto bar = rectOf(record.span, y - dotSize / 2, dotSize);
    // Long ones leave a gap, or those that follow each other closely would merge.
    return bar.width() > dotSize ? bar.adjusted(0, 0, -1, 0) : QRect(bar.center().x() - 1, bar.top(), dotSize, dotSize);
}

std::optional<double> LatencyPlot::distanceTo(const DispatchRecord& record, QPointF position) const
{
    return std::hypot(distanceAlongTime(record.span, position.x()), barOf(record).center().y() - position.y());
}

void LatencyPlot::drawDispatches(QCPPainter& painter) const
{
    if (m_isEmpty) {
        drawNotice(painter,
                   timeAxis().isLive() ? tr("No dispatches lately. Choose a job and press Run.") : tr("No dispatches"));
    } else if (frame().dispatches) {
        const auto ink = color(Tone::Accent);
        for (const auto& record : *frame().dispatches)
            painter.fillRect(barOf(record), ink);
    } else {
        drawColumns(painter);
    }
}

void LatencyPlot::drawColumns(QCPPainter& painter) const
{
    const bool isCoarse = frame().isCoarse();
    const auto accent = color(Tone::Accent);
    const auto ink = isCoarse ? tintOf(accent, 0.3, palette()) : accent;
    std::vector<std::optional<int>> tops; // by bin
    const auto topOf = [&](const LatencyBins::Bin& bin) {
        tops.resize(std::max<std::size_t>(tops.size(), bin.index + 1));
        auto& top = tops[bin.index];
        if (!top)
            top = qRound(yAxis->coordToPixel(toSeconds(bin.latency()))) - dotSize / 2;
        return *top;
    };
    for (const auto& column : frame().columns) {
        const auto dot = isCoarse ? rectOf(column.span, 0, dotSize)
                                  : QRect(qRound(xOf(middleOf(column.span))) - dotSize / 2, 0, dotSize, dotSize);
        // Dots that touch are drawn as one bar.
        const auto& bins = column.latencies.bins();
        for (auto bin = bins.begin(); bin != bins.end();) {
            const int bottom = topOf(*bin) + dotSize;
            int top = topOf(*bin);
            for (++bin; bin != bins.end() && topOf(*bin) + dotSize >= top; ++bin)
                top = topOf(*bin);
            painter.fillRect(dot.left(), top, dot.width(), bottom - top, ink);
        }
        if (column.longest && (isCoarse || column.longest->span.length() > dotSize * frame().pixel))
            painter.fillRect(barOf(*column.longest), accent);
    }
}

void LatencyPlot::drawSlice(QCPPainter& painter) const
{
    if (m_isEmpty || m_slice == 0ns)
        return;
    const auto area = axisRect()->rect();
    const double y = yAxis->coordToPixel(toSeconds(m_slice));
    painter.setPen(QPen(color(Tone::Text), 1, Qt::DashLine));
    painter.drawLine(QLineF(area.left(), y, area.right() + 3, y));
    drawNote(painter, y, tr("slice\n%1").arg(qtText(formatDuration(m_slice))), color(Tone::Muted));
}

void LatencyPlot::drawMarks(QPainter& painter) const
{
    TimePlot::drawMarks(painter);
    if (const auto& record = timeAxis().markedDispatch()) {
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(color(Tone::Text), 1.5));
        painter.drawRoundedRect(barOf(*record).adjusted(-3, -3, 3, 3), 4, 4);
    }
}

} // namespace leash::ui
