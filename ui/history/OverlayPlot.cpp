#include "ui/history/OverlayPlot.h"

#include "core/monitor/timeline/Shares.h"
#include "ui/base/Widgets.h"

namespace leash::ui {
namespace {

constexpr int overlayColumns = 600;

/// A share is a mean over about this many dispatches.
constexpr std::uint64_t dispatchesInMean = 12;

class ElapsedTicker : public QCPAxisTicker {
    QString getTickLabel(double tick, const QLocale&, QChar, int) override
    {
        return tick == 0 ? "0" : tick < 1 ? QString("%1 ms").arg(tick * 1000) : QString("%1 s").arg(tick);
    }
};

} // namespace

OverlayCurves OverlayCurves::of(const history::Recording& recording)
{
    const auto& groups = recording.dispatches.items;
    if (groups.empty())
        return {};
    // Builds differ by far more than the dispatches that are being compared.
    auto span = groups.front().span;
    for (const auto& group : groups)
        span = {std::min(span.start, group.span.start), std::max(span.end, group.span.end)};
    span.end = std::max(span.end, span.start + overlayColumns * 10ns);

    OverlayCurves curves{.length = toSeconds(span.length())};
    const auto columns = Replay::of(recording).timeline->columns(span, overlayColumns);
    const auto xOf = [&](const Activity& column) {
        return toSeconds(column.span.start + column.span.length() / 2 - span.start);
    };

    std::uint64_t dispatches = 1;
    for (const auto& column : columns) {
        dispatches += column.latencies.count();
        for (const auto& bin : column.latencies.bins())
            curves.latencies.append({xOf(column), toSeconds(bin.latency())});
    }
    const auto radius = std::max<std::size_t>(columns.size() * dispatchesInMean / dispatches / 2, 4);
    for (const auto& [job, curve] : sharesOf(columns, radius)) {
        for (std::size_t index = 0; index < columns.size(); ++index)
            curves.share.append({xOf(columns[index]), 100 * curve.at(index)});
    }
    return curves;
}

OverlayPlot::OverlayPlot(Quantity quantity)
    : Plot(quantity == Quantity::Share ? tr("Share of both jobs") : tr("Dispatch times of both jobs"))
    , m_quantity(quantity)
{
    const int line = fontMetrics().height();
    axisRect()->setMargins({fontMetrics().horizontalAdvance("500 ms") + 8, line / 2, line * 3 / 2,
                            quantity == Quantity::Share ? line / 2 : line + 8});
    setMinimumHeight(line * 5);
    xAxis->setTicker(QSharedPointer<ElapsedTicker>::create());
    xAxis->setTickLabels(quantity == Quantity::Latency);
    if (quantity == Quantity::Share) {
        const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
        for (int percent = 0; percent <= 100; percent += 25)
            ticker->addTick(percent, QString("%1 %").arg(percent));
        yAxis->setTicker(ticker);
        yAxis->setRange(0, 102);
    }
    addDrawing(Depth::Data, [this](QCPPainter& painter) { drawJobs(painter); });
}

void OverlayPlot::display(const std::array<OverlayCurves, 2>& jobs)
{
    m_jobs = jobs;
    xAxis->setRange(0, 1.01 * std::max({jobs[0].length, jobs[1].length, 1e-6}));
    if (m_quantity == Quantity::Latency) {
        const QPolygonF both = jobs[0].latencies + jobs[1].latencies;
        const auto extent = both.empty() ? QRectF(0, 1e-3, 1, 9e-3) : both.boundingRect();
        setLatencyAxis(yAxis, {extent.top() / 1.8, extent.bottom() * 1.8}, 6);
    }
    replot(rpQueuedReplot);
}

void OverlayPlot::drawJobs(QCPPainter& painter) const
{
    if (m_jobs[0].latencies.empty() && m_jobs[1].latencies.empty())
        drawNotice(painter, tr("No dispatches were recorded"));
    const auto pixelOf = [this](QPointF point) {
        return QPointF(xAxis->coordToPixel(point.x()), yAxis->coordToPixel(point.y()));
    };
    for (std::size_t which = 0; which < m_jobs.size(); ++which) {
        const auto& [share, latencies, length] = m_jobs.at(which);
        const auto ink = color(tones.at(which));
        const double end = xAxis->coordToPixel(length);
        painter.setAntialiasing(false);
        painter.setPen(QPen(ink, 1, Qt::DashLine));
        painter.drawLine(QLineF(end, axisRect()->top(), end, axisRect()->bottom()));
        if (m_quantity == Quantity::Latency) {
            const QSize dot = latencies.size() > 2000 ? QSize(2, 2) : QSize(3, 3);
            for (const auto point : latencies)
                painter.fillRect(QRect(pixelOf(point).toPoint() - QPoint(1, 1), dot), ink);
            continue;
        }
        painter.setAntialiasing(true);
        painter.setPen(QPen(ink, 1.5));
        for (qsizetype i = 1; i < share.size(); ++i)
            painter.drawLine(pixelOf(share[i - 1]), pixelOf(share[i]));
    }
}

} // namespace leash::ui
