#include "ui/graphs/Plot.h"

#include "ui/base/Widgets.h"

namespace leash::ui {
namespace {

class Drawing : public QCPLayerable {
public:
    Drawing(QCustomPlot* plot, const QString& layerName, bool isClipped, std::function<void(QCPPainter&)> paint)
        : QCPLayerable(plot, layerName)
        , m_isClipped(isClipped)
        , m_paint(std::move(paint))
    {
    }

protected:
    QRect clipRect() const override { return m_isClipped ? mParentPlot->axisRect()->rect() : mParentPlot->viewport(); }
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }
    void draw(QCPPainter* painter) override { m_paint(*painter); }

private:
    bool m_isClipped;
    std::function<void(QCPPainter&)> m_paint;
};

/// "500 µs", "2 ms": formatDuration without its decimals.
QString tickText(double seconds)
{
    return qtText(formatDuration(fromSeconds(seconds * 1.0001))).remove(".0");
}

} // namespace

Plot::Plot(const QString& name)
{
    setAccessibleName(name);
    setFocusPolicy(Qt::NoFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    // Stroking a wide polyline as one path takes seconds, and a buffered layer is one more image to clear and blend.
    setPlottingHint(QCP::phFastPolylines);
    layer("overlay")->setMode(QCPLayer::lmLogical);
    axisRect()->setAutoMargins(QCP::msNone);
    axisRect()->setMinimumSize(10, 10);
    setFont(scaledFont(0.88));
    for (auto* axis : {xAxis, yAxis}) {
        axis->setTickLabelFont(font());
        axis->setSubTicks(false);
        axis->setTickLength(0);
        axis->grid()->setZeroLinePen(Qt::NoPen);
    }
    yAxis->setBasePen(Qt::NoPen);
    connect(this, &QCustomPlot::beforeReplot, this, &Plot::applyPalette);
}

void Plot::print(QCPPainter& painter)
{
    toPainter(&painter);
    drawMarks(painter);
}

void Plot::addDrawing(Depth depth, std::function<void(QCPPainter&)> draw)
{
    new Drawing(this, depth == Depth::Data ? "main" : "overlay", depth == Depth::Data, std::move(draw));
}

void Plot::setTimeMargins(int top, int bottom)
{
    axisRect()->setMargins(
        {fontMetrics().horizontalAdvance("500 ms") + 8, top, fontMetrics().horizontalAdvance("100 %") + 22, bottom});
}

void Plot::hideAxis(QCPAxis* axis)
{
    axis->setVisible(false);
    axis->setTicks(false);
    axis->setTickLabels(false);
    axis->grid()->setVisible(false);
}

void Plot::setLatencyAxis(QCPAxis* axis, QCPRange range, int mostTicks)
{
    QVector<double> ticks;
    for (const auto& factors : {QVector<double>{1, 2, 5}, {1, 3}, {1}}) {
        ticks.clear();
        for (int exponent = -6; exponent < 4; ++exponent) {
            for (const double factor : factors) {
                if (const double tick = factor * std::pow(10, exponent); range.contains(tick))
                    ticks.append(tick);
            }
        }
        if (ticks.size() <= mostTicks)
            break;
    }
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    for (qsizetype i = 0; i < ticks.size(); i += (ticks.size() - 1) / std::max(mostTicks, 1) + 1)
        ticker->addTick(ticks[i], tickText(ticks[i]));
    axis->setScaleType(QCPAxis::stLogarithmic);
    axis->setTicker(ticker);
    axis->setRange(range);
}

void Plot::drawNotice(QCPPainter& painter, const QString& text) const
{
    painter.setFont(font());
    const auto box = painter.boundingRect(axisRect()->rect(), Qt::AlignCenter | Qt::TextWordWrap, text);
    painter.fillRect(box.adjusted(-6, -3, 6, 3), color(Tone::Surface));
    painter.setPen(color(Tone::Muted));
    painter.drawText(axisRect()->rect(), Qt::AlignCenter | Qt::TextWordWrap | Qt::TextDontClip, text);
}

void Plot::drawNote(QCPPainter& painter, double y, const QString& text, const QColor& ink) const
{
    painter.setFont(font());
    painter.setPen(ink);
    painter.drawText(QRectF(axisRect()->right() + 7, y, width(), 0), Qt::AlignVCenter | Qt::TextDontClip, text);
}

void Plot::paintEvent(QPaintEvent* event)
{
    QCustomPlot::paintEvent(event);
    QPainter painter(this);
    drawMarks(painter);
}

void Plot::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange)
        replot(rpQueuedReplot);
    QCustomPlot::changeEvent(event);
}

void Plot::applyPalette()
{
    setBackground(color(Tone::Surface));
    for (auto* axis : {xAxis, yAxis}) {
        axis->setTickLabelColor(color(Tone::Muted));
        axis->setTickPen(Qt::NoPen);
        axis->grid()->setPen(QPen(color(Tone::Grid), 0));
    }
    xAxis->setBasePen(QPen(color(Tone::Border), 0));
    recolor();
}

} // namespace leash::ui
