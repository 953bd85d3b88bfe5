#include "ui/sweep/SweepPlot.h"

#include "ui/base/Widgets.h"
#include "ui/launch/FieldFault.h"

namespace leash::ui {
namespace {

class GpuTimeTicker : public QCPAxisTicker {
    QString getTickLabel(double tick, const QLocale&, QChar, int) override
    {
        const auto [factor, unit] = tick < 0.9999e-3 ? std::pair(1e6, "µs")
            : tick < 0.9999                          ? std::pair(1e3, "ms")
                                                     : std::pair(1.0, "s");
        return tick == 0 ? "0" : QString("%1 %2").arg(tick * factor).arg(unit);
    }
};

} // namespace

SweepPlot::SweepPlot()
    : Plot(tr("GPU time for each value"))
{
    const int line = fontMetrics().height();
    axisRect()->setMargins({fontMetrics().horizontalAdvance("2500 ms") + 8, line / 2, line / 2, 2 * line + 8});
    setMinimumSize(line * 12, line * 8);
    xAxis->setTicks(false);
    xAxis->grid()->setVisible(false);
    yAxis->setTicker(QSharedPointer<GpuTimeTicker>::create());
    yAxis->setTicks(false);
    addDrawing(Depth::Data, [this](QCPPainter& painter) { drawBars(painter); });
    addDrawing(Depth::Overlay, [this](QCPPainter& painter) { drawLabels(painter); });
}

void SweepPlot::display(const sweep::Sweep& sweep)
{
    m_label = qtText(sweep.axis().label());
    m_bars.clear();
    Duration slowest{};
    for (const auto& point : sweep.points) {
        auto& bar = m_bars.emplace_back(Bar{qtText(point.value)});
        bar.toolTip = m_label + " = " + bar.value;
        if (point.isDone()) {
            bar.time = point.gpuTime();
            bar.runs = point.gpuTimes();
            bar.toolTip += '\n' + qtText(history::formatPrecisely(*bar.time) + ' ' + point.spread());
            slowest = std::max(slowest, bar.runs.back());
        } else if (point.hasFailed()) {
            bar.hasFailed = true;
            bar.toolTip += '\n' + qtText(inFormWords(point.typical().reason()));
        }
    }
    m_fastest = sweep.fastest() ? std::optional<std::size_t>(sweep.fastest() - sweep.points.data()) : std::nullopt;
    xAxis->setRange(0, static_cast<double>(m_bars.size()));
    // With room for the labels over the tallest.
    yAxis->setRange(0, slowest > 0ns ? 1.18 * toSeconds(slowest) : 1);
    yAxis->setTicks(slowest > 0ns);
    replot(rpQueuedReplot);
}

double SweepPlot::slotWidth() const
{
    return axisRect()->width() / static_cast<double>(std::max<std::size_t>(m_bars.size(), 1));
}

void SweepPlot::drawBars(QCPPainter& painter) const
{
    if (m_bars.empty())
        drawNotice(painter, tr("The GPU time of each value appears here."));
    const double floor = axisRect()->bottom() + 1;
    const double breadth = std::clamp(0.7 * slotWidth(), 1.0, 64.0);
    painter.setFont(font());
    for (std::size_t index = 0; index < m_bars.size(); ++index) {
        const auto& bar = m_bars[index];
        const double x = xAxis->coordToPixel(static_cast<double>(index) + 0.5);
        double top = bar.time ? std::min(yAxis->coordToPixel(toSeconds(*bar.time)), floor - 2) : floor;
        const auto ink = index == m_fastest ? color(Tone::Good) : tintOf(color(Tone::Accent), 0.7, palette());
        painter.fillRect(QRectF(x - breadth / 2, top, breadth, floor - top), ink);
        if (bar.runs.size() > 1) {
            const double low = yAxis->coordToPixel(toSeconds(bar.runs.front()));
            const double arm = std::min(breadth / 4, 5.0);
            top = std::min(top, yAxis->coordToPixel(toSeconds(bar.runs.back())));
            painter.setPen(color(Tone::Text));
            painter.drawLines(
                QList<QLineF>{{x, low, x, top}, {x - arm, low, x + arm, low}, {x - arm, top, x + arm, top}});
        }

        const bool hasRoom = slotWidth() > fontMetrics().horizontalAdvance(tr("failed"));
        const auto time = bar.time && slotWidth() > fontMetrics().horizontalAdvance("88.8 ms")
            ? qtText(history::formatPrecisely(*bar.time))
            : QString();
        const auto text = bar.hasFailed ? (hasRoom ? tr("failed") : "×")
            : index == m_fastest        ? (hasRoom ? (tr("fastest") + '\n' + time).trimmed() : "▼")
                                        : time;
        painter.setPen(color(bar.hasFailed ? Tone::Bad : index == m_fastest ? Tone::Good : Tone::Text));
        painter.drawText(QRectF(x, top - 2, 0, 0), Qt::AlignHCenter | Qt::AlignBottom | Qt::TextDontClip, text);
    }
}

/// Where not all values fit, those that are written include the fastest.
void SweepPlot::drawLabels(QCPPainter& painter) const
{
    const int line = fontMetrics().height();
    int widest = 0;
    for (const auto& bar : m_bars)
        widest = std::max(widest, std::min(fontMetrics().horizontalAdvance(bar.value), 6 * line));
    const auto every = static_cast<std::size_t>((widest + 6) / slotWidth()) + 1;
    const double top = axisRect()->bottom() + 5;
    painter.setFont(font());
    for (auto index = m_fastest.value_or(0) % every; index < m_bars.size(); index += every) {
        painter.setPen(color(index == m_fastest ? Tone::Good : Tone::Muted));
        painter.drawText(QRectF(xAxis->coordToPixel(static_cast<double>(index) + 0.5), top, 0, line),
                         Qt::AlignHCenter | Qt::TextDontClip,
                         fontMetrics().elidedText(m_bars[index].value, Qt::ElideMiddle, 6 * line));
    }
    painter.setPen(color(Tone::Muted));
    painter.drawText(QRectF(axisRect()->left(), top + line + 2, axisRect()->width(), line), Qt::AlignHCenter, m_label);
}

bool SweepPlot::event(QEvent* event)
{
    if (event->type() == QEvent::ToolTip) {
        const double place = xAxis->pixelToCoord(static_cast<QHelpEvent*>(event)->x());
        const bool isOnBar = place >= 0 && place < static_cast<double>(m_bars.size());
        setToolTip(isOnBar ? plainToolTip(m_bars[static_cast<std::size_t>(place)].toolTip) : QString());
    }
    return Plot::event(event);
}

} // namespace leash::ui
