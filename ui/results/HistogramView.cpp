#include "ui/results/HistogramView.h"

#include "core/base/Text.h"
#include "ui/base/Widgets.h"

namespace leash::ui {
namespace {

template <class Ticker>
class CountLabels : public Ticker {
    QString getTickLabel(double tick, const QLocale&, QChar, int) override
    {
        return tick >= 0 && tick == std::floor(tick) ? qtText(formatCount(static_cast<std::uint64_t>(tick))) : "";
    }
};

/// Round values, at their places on an axis that counts bins. An axis of doubles could not span every buffer's range.
QSharedPointer<QCPAxisTickerText> valueTicks(const ValueHistogram& histogram)
{
    constexpr Number ticksWanted = 5;
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    const auto end = histogram.edge(histogram.counts.size()) - (histogram.isWhole ? 1 : 0);
    const auto rough = std::max<Number>((end - histogram.start) / ticksWanted, histogram.isWhole ? 1 : 0);
    const auto decade = std::pow(10.0L, std::floor(std::log10(rough)));
    const auto step = decade * (rough <= decade ? 1 : rough <= 2 * decade ? 2 : rough <= 5 * decade ? 5 : 10);
    const auto first = end > histogram.start ? std::ceil(histogram.start / step) * step : histogram.start;
    const auto size = std::max({std::abs(histogram.start), std::abs(end), step});
    const int digits = std::clamp(static_cast<int>(std::log10(size / step)) + 2, 7, 17);
    for (int index = 0; index <= ticksWanted && first + index * step <= end + step / 1000; ++index) {
        const auto value = std::abs(first + index * step) < step / 1000 && index > 0 ? 0 : first + index * step;
        const auto place = (value - histogram.start + (histogram.isWhole ? 0.5L : 0)) / histogram.binWidth;
        ticker->addTick(static_cast<double>(place), QString::number(static_cast<double>(value) + 0.0, 'g', digits));
    }
    return ticker;
}

} // namespace

HistogramView::HistogramView()
    : Plot(tr("Histogram"))
{
    axisRect()->setAutoMargins(QCP::msLeft | QCP::msBottom);
    axisRect()->setMargins({0, 10, 30, 0});
    addDrawing(Depth::Data, [this](QCPPainter& painter) { drawBars(painter); });
}

void HistogramView::display(const BufferSelection& selection, bool isLogarithmic)
{
    if (selection.buffer.contents != m_selection.buffer.contents || selection.component != m_selection.component) {
        m_isStale = true;
        m_histogram.reset();
    }
    m_selection = selection;
    m_isLogarithmic = isLogarithmic;
    fitAxes();
    count();
}

void HistogramView::showEvent(QShowEvent* event)
{
    Plot::showEvent(event);
    count();
}

void HistogramView::count()
{
    if (!isVisible() || !m_selection.buffer.contents || !std::exchange(m_isStale, false))
        return;
    m_work.run(std::bind_front(&ValueHistogram::of, m_selection.buffer, m_selection.components(SIZE_MAX)),
               [this](ValueHistogram histogram) {
                   m_histogram = std::move(histogram);
                   fitAxes();
               });
}

void HistogramView::fitAxes()
{
    const bool hasBars = m_histogram && !m_histogram->counts.empty();
    for (auto* axis : {xAxis, yAxis})
        axis->setTicks(hasBars);
    if (hasBars) {
        const auto tallest = static_cast<double>(std::ranges::max(m_histogram->counts));
        xAxis->setTicker(valueTicks(*m_histogram));
        xAxis->setRange(0, static_cast<double>(m_histogram->counts.size()));
        yAxis->setScaleType(m_isLogarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
        if (m_isLogarithmic)
            yAxis->setTicker(QSharedPointer<CountLabels<QCPAxisTickerLog>>::create());
        else
            yAxis->setTicker(QSharedPointer<CountLabels<QCPAxisTicker>>::create());
        yAxis->setRange(m_isLogarithmic ? 0.5 : 0, tallest * (m_isLogarithmic ? 1.5 : 1.05));
    }
    replot(rpQueuedReplot);
}

void HistogramView::drawBars(QCPPainter& painter) const
{
    if (!m_histogram || m_histogram->counts.empty()) {
        drawNotice(painter, m_histogram ? tr("None of its numbers is finite") : tr("Counting…"));
        return;
    }
    const int floor = axisRect()->bottom() + 1;
    const auto leftOf = [this](std::size_t bin) { return qRound(xAxis->coordToPixel(static_cast<double>(bin))); };
    const int gap = leftOf(1) - leftOf(0) > 3 ? 1 : 0;
    for (std::size_t bin = 0; bin < m_histogram->counts.size(); ++bin) {
        if (const auto numbers = static_cast<double>(m_histogram->counts[bin]); numbers > 0) {
            const int top = std::min(qRound(yAxis->coordToPixel(numbers)), floor - 2);
            painter.fillRect(QRect(leftOf(bin), top, std::max(leftOf(bin + 1) - leftOf(bin) - gap, 1), floor - top),
                             tintOf(color(Tone::Accent), 0.8, palette()));
        }
    }
}

QString HistogramView::describe(std::size_t bin) const
{
    const auto& histogram = m_histogram.value();
    const auto from = histogram.edge(bin);
    const auto to = histogram.isWhole ? from + (histogram.binWidth - 1) : histogram.edge(bin + 1);
    const auto textOf = [&](Number value) {
        const auto digits = static_cast<int>(std::log10(std::max<Number>(std::abs(value) / histogram.binWidth, 1))) + 3;
        return histogram.isWhole ? formatNumber(value) : fmt::format("{:.{}g}", static_cast<double>(value), digits);
    };
    const auto all = std::reduce(histogram.counts.begin(), histogram.counts.end());
    return qtText(fmt::format("{}{}: {} ({:.3g} %)", textOf(from), to > from ? " to " + textOf(to) : "",
                              formatCount(histogram.counts[bin], "number", "numbers"),
                              100 * static_cast<double>(histogram.counts[bin]) / static_cast<double>(all)));
}

void HistogramView::mouseMoveEvent(QMouseEvent* event)
{
    const double place = xAxis->pixelToCoord(event->position().x());
    if (m_histogram && place >= 0 && place < static_cast<double>(m_histogram->counts.size()))
        emit pointedAt(describe(static_cast<std::size_t>(place)));
}

} // namespace leash::ui
