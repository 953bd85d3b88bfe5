#include "ui/graphs/LatencyPlot.h"

#include "ui/base/Widgets.h"

namespace leash::ui {

LatencyPlot::LatencyPlot()
    : Plot(tr("Latency of each dispatch over time"))
{
    setTimeMargins(fontMetrics().height() / 2, fontMetrics().height() + 8);
    setMinimumHeight(fontMetrics().height() * 6);
    addDrawing(Depth::Data, [this](QCPPainter& painter) { drawDispatches(painter); });
    addDrawing(Depth::Overlay, [this](QCPPainter& painter) { drawSlice(painter); });
}

void LatencyPlot::display(std::shared_ptr<const Frame> frame, Duration slice)
{
    m_frame = std::move(frame);
    m_slice = slice;

    QCPRange range(toSeconds(slice) / 4, toSeconds(slice) * 3);
    for (const auto& column : m_frame->columns) {
        if (const auto& bins = column.latencies.bins(); !bins.empty())
            range.expand({toSeconds(bins.front().latency()), toSeconds(bins.back().latency())});
    }
    // In steps of half a decade, so that the axis does not twitch with every new extreme.
    const auto halves = [](double seconds) { return 2 * std::log10(seconds); };
    range = {std::pow(10, std::floor(halves(range.lower) - 0.1) / 2) / 1.3,
             std::pow(10, std::ceil(halves(range.upper) + 0.1) / 2) * 1.1};
    setLatencyAxis(yAxis, range, axisRect()->height() / (fontMetrics().height() * 3 / 2));
    setTimeAxis(m_frame->length);
    replot();
}

void LatencyPlot::drawDispatches(QCPPainter& painter) const
{
    constexpr int dot = 3;
    const auto ink = color(Tone::Accent);
    std::map<int, int> heights; // by bin
    for (const auto& column : m_frame->columns) {
        const int left = qRound(xAxis->coordToPixel(m_frame->xOf(column))) - dot / 2;
        // Dots that touch are drawn as one bar.
        QRect bar;
        for (const auto& bin : column.latencies.bins()) {
            const auto [known, isNew] = heights.try_emplace(bin.index);
            if (isNew)
                known->second = qRound(yAxis->coordToPixel(toSeconds(bin.latency()))) - dot / 2;
            const int top = known->second;
            if (bar.isValid() && top + dot < bar.top())
                painter.fillRect(std::exchange(bar, {}), ink);
            bar |= QRect(left, top, dot, dot);
        }
        if (bar.isValid())
            painter.fillRect(bar, ink);
    }
    if (heights.empty())
        drawNotice(painter, tr("No dispatches lately. Choose a job and press Run."));
}

void LatencyPlot::drawSlice(QCPPainter& painter) const
{
    const auto area = axisRect()->rect();
    const double y = yAxis->coordToPixel(toSeconds(m_slice));
    const auto hasDispatches = [](const Column& column) { return !column.latencies.bins().empty(); };
    if (std::ranges::none_of(m_frame->columns, hasDispatches))
        return;
    painter.setPen(QPen(color(Tone::Text), 1, Qt::DashLine));
    painter.drawLine(QLineF(area.left(), y, area.right() + 3, y));
    painter.setPen(color(Tone::Muted));
    painter.setFont(font());
    painter.drawText(QRectF(area.right() + 7, y, width(), 0), Qt::AlignVCenter | Qt::TextDontClip,
                     tr("slice\n%1").arg(qtText(formatDuration(m_slice))));
}

} // namespace leash::ui
