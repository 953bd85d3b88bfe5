#include "ui/graphs/HistogramPlot.h"

#include "ui/base/Widgets.h"

namespace leash::ui {

HistogramPlot::HistogramPlot()
    : Plot(tr("Histogram of dispatch latency"))
{
    const int line = fontMetrics().height();
    axisRect()->setMargins({line, line + 4, line, line + 8});
    setMinimumHeight(line * 4);
    hideAxis(yAxis);
    addDrawing(Depth::Data, [this](QCPPainter& painter) { drawBars(painter); });
    addDrawing(Depth::Overlay, [this](QCPPainter& painter) { drawQuantiles(painter); });
}

void HistogramPlot::display(LatencyBins latencies)
{
    m_latencies = std::move(latencies);
    const auto& bins = m_latencies.bins();
    xAxis->setTicks(!bins.empty());
    xAxis->setTickLabels(!bins.empty());
    xAxis->grid()->setVisible(!bins.empty());
    if (!bins.empty()) {
        const QCPRange range(std::exp2(std::floor(std::log2(toSeconds(bins.front().latency())) - 0.6)),
                             std::exp2(std::ceil(std::log2(toSeconds(bins.back().latency())) + 0.6)));
        setLatencyAxis(xAxis, range, axisRect()->width() / fontMetrics().horizontalAdvance("500 ms "));
    }
    replot();
}

void HistogramPlot::drawBars(QCPPainter& painter) const
{
    if (m_latencies.bins().empty()) {
        drawNotice(painter, tr("No dispatches"));
        return;
    }
    // Every bar takes the same number of bins, or some would stand out for having one more.
    constexpr double narrowest = 4;
    const auto xOf = [&](int bin) { return xAxis->coordToPixel(toSeconds(LatencyBins::Bin{bin}.latency())); };
    const int someBin = m_latencies.bins().back().index;
    const double binWidth = std::max(xOf(someBin + 1) - xOf(someBin), 0.01);
    const int binsPerBar = static_cast<int>(std::ceil(narrowest / binWidth));

    std::map<int, std::uint64_t> bars; // by their first bin
    std::uint64_t tallest = 0;
    for (const auto& bin : m_latencies.bins())
        tallest = std::max(tallest, bars[bin.index - bin.index % binsPerBar] += bin.count);
    const auto area = axisRect()->rect();
    for (const auto& [first, count] : bars) {
        const int left = qRound(xOf(first) - binWidth / 2);
        const int right = qRound(xOf(first + binsPerBar) - binWidth / 2);
        // One stray dispatch among thousands still shows.
        const int height = std::max(2, static_cast<int>(count * area.height() / tallest));
        painter.fillRect(left, area.bottom() + 1 - height, right - left - 1, height, color(Tone::Accent));
    }
}

void HistogramPlot::drawQuantiles(QCPPainter& painter) const
{
    if (m_latencies.bins().empty())
        return;
    const auto area = axisRect()->rect();
    const auto mark = [&](double fraction, const QString& name) {
        const auto latency = m_latencies.quantile(fraction).value();
        const double x = xAxis->coordToPixel(toSeconds(latency));
        painter.setPen(QPen(color(Tone::Muted), 1, Qt::DashLine));
        painter.drawLine(QLineF(x, area.top() - 3, x, area.bottom()));
        return std::pair(x, name + ' ' + qtText(formatDuration(latency)));
    };
    const auto [medianX, medianText] = mark(0.5, "p50");
    const auto [tailX, tailText] = mark(0.99, "p99");

    // Each label lies on the outer side of its line, and gives way to the edges and to the other.
    constexpr int gap = 10;
    const double medianWidth = fontMetrics().horizontalAdvance(medianText) + gap;
    const double tailLeft =
        std::min<double>(std::max(tailX, medianWidth), width() - fontMetrics().horizontalAdvance(tailText));
    const double medianLeft = std::max(std::min(medianX + gap / 2.0, tailLeft) - medianWidth, 0.0);
    painter.setFont(font());
    painter.setPen(color(Tone::Text));
    painter.drawText(QPointF(medianLeft, fontMetrics().ascent()), medianText);
    painter.drawText(QPointF(tailLeft, fontMetrics().ascent()), tailText);
}

} // namespace leash::ui
