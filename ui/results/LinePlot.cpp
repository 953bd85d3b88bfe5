#include "ui/results/LinePlot.h"

#include "core/base/Text.h"
#include "ui/base/Widgets.h"

namespace leash::ui {
namespace {

constexpr std::size_t mostLines = 4;
constexpr double fewestElements = 4;

/// QCustomPlot takes no range beyond this.
constexpr Number largestValue = 1e200;

double plotted(Number value)
{
    return static_cast<double>(std::clamp(value, -largestValue, largestValue));
}

class IndexTicker : public QCPAxisTickerFixed {
public:
    IndexTicker()
    {
        setScaleStrategy(ssMultiples);
        setTickStepStrategy(tssReadability);
    }

protected:
    QString getTickLabel(double tick, const QLocale&, QChar, int) override
    {
        return qtText(formatCount(static_cast<std::uint64_t>(std::max(tick, 0.0))));
    }
};

} // namespace

LinePlot::LinePlot()
    : Plot(tr("Line plot"))
{
    setFocusPolicy(Qt::StrongFocus);
    axisRect()->setAutoMargins(QCP::msLeft | QCP::msBottom);
    axisRect()->setMargins({0, 10, 30, 0});
    xAxis->setTicker(QSharedPointer<IndexTicker>::create());
    setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    axisRect()->setRangeDrag(Qt::Horizontal);
    axisRect()->setRangeZoom(Qt::Horizontal);
    axisRect()->setRangeZoomFactor(0.7);
    addDrawing(Depth::Data, [this](QCPPainter& painter) { drawLines(painter); });

    connect(xAxis, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), this, [this](QCPRange range) {
        const QSignalBlocker once(xAxis);
        range.upper = std::max(range.upper, range.lower + fewestElements);
        xAxis->setRange(range.bounded(wholeRange().lower, wholeRange().upper));
        refresh();
    });
    connect(this, &QCustomPlot::mouseDoubleClick, this, [this] { xAxis->setRange(wholeRange()); });
    connect(this, &QCustomPlot::mouseMove, this, [this](QMouseEvent* event) {
        const double index = std::round(xAxis->pixelToCoord(event->position().x()));
        if (index >= 0 && index < static_cast<double>(m_selection.buffer.count))
            emit pointedAt(static_cast<std::uint64_t>(index));
    });
}

void LinePlot::display(const BufferSelection& selection)
{
    const bool staysPut = selection.hasLayoutOf(m_selection);
    m_selection = selection;
    if (!staysPut) {
        const QSignalBlocker once(xAxis);
        m_stretches = {};
        xAxis->setRange(wholeRange());
    }
    refresh();
}

QCPRange LinePlot::wholeRange() const
{
    return {-0.5, std::max(static_cast<double>(m_selection.buffer.count), 1.0) - 0.5};
}

LinePlot::Stretches LinePlot::reduce(const BufferSelection& selection, QCPRange range, int columns)
{
    const auto& buffer = selection.buffer;
    Stretches stretches{.step = static_cast<std::uint64_t>(range.size() / std::max(columns, 1)) + 1};
    // Whole steps from the buffer's start, so that dragging does not make the line shimmer.
    stretches.first = static_cast<std::uint64_t>(std::max(range.lower, 0.0)) / stretches.step * stretches.step;
    const auto end = std::min(buffer.count, static_cast<std::uint64_t>(range.upper) + 1 + stretches.step);
    for (auto at = stretches.first; at < end; at += stretches.step) {
        const auto elements = buffer.elements(at, std::min(stretches.step, buffer.count - at));
        for (const auto component : selection.components(mostLines))
            stretches.byComponent[component].push_back(NumberSummary::of(elements, buffer.type, component));
    }
    return stretches;
}

void LinePlot::refresh()
{
    if (!isVisible() || !m_selection.buffer.contents)
        return;
    m_work.run(std::bind_front(&LinePlot::reduce, m_selection, xAxis->range(), width()), [this](Stretches stretches) {
        m_stretches = std::move(stretches);
        fitValues();
        replot(rpQueuedReplot);
    });
    replot(rpQueuedReplot);
}

void LinePlot::fitValues()
{
    NumberSummary all;
    for (const auto& [component, summaries] : m_stretches.byComponent) {
        for (const auto& summary : summaries)
            all.add(summary);
    }
    const double least = plotted(all.least);
    const double most = plotted(all.most);
    const double size = std::max(std::abs(least), std::abs(most));
    const double room = most > least ? std::max((most - least) / 16, size * 1e-12) : size > 0 ? size / 10 : 1;
    yAxis->setRange(least - room, most + room);
    yAxis->setNumberPrecision(6 + std::max(0, static_cast<int>(std::log10(std::max(size, room) / room)) - 3));
}

void LinePlot::drawLines(QCPPainter& painter) const
{
    constexpr std::array hues{213, 168, 300, 40};
    const auto area = axisRect()->rect();
    if (m_stretches.byComponent.empty())
        drawNotice(painter, tr("Reading…"));
    const bool hasRoomForDots = xAxis->range().size() * 8 < area.width();
    const auto step = static_cast<double>(m_stretches.step);
    painter.setAntialiasing(m_stretches.step == 1);
    painter.setFont(font());
    int legendAt = area.left() + 8;
    for (const auto& [component, summaries] : m_stretches.byComponent) {
        const auto ink = shadeOf(hues.at(component % hues.size()), palette());
        painter.setPen(QPen(ink, 1));
        painter.setBrush(ink);
        QPointF last;
        for (std::size_t index = 0; index < summaries.size(); ++index) {
            const auto& summary = summaries[index];
            const double x =
                xAxis->coordToPixel(static_cast<double>(m_stretches.first + index * m_stretches.step) + (step - 1) / 2);
            if (!summary.isAllFinite())
                painter.fillRect(QRectF(x - 1, area.top(), 3, 8), color(Tone::Bad));
            if (summary.finite == 0)
                continue;
            QPointF from(x, yAxis->coordToPixel(plotted(summary.least)));
            QPointF to(x, yAxis->coordToPixel(plotted(summary.most)));
            if (index == 0 || summaries[index - 1].finite == 0)
                last = from - QPointF(1, 0);
            if (std::abs(last.y() - to.y()) < std::abs(last.y() - from.y()))
                std::swap(from, to);
            painter.drawLine(last, from);
            painter.drawLine(from, to);
            if (hasRoomForDots)
                painter.drawEllipse(to, 2.0, 2.0);
            last = to;
        }
        if (m_stretches.byComponent.size() > 1) {
            const auto name = qtText(m_selection.buffer.suffixOf(component));
            const QRect box(legendAt, area.top() + 10, fontMetrics().horizontalAdvance(name) + 10,
                            fontMetrics().height());
            painter.fillRect(box, color(Tone::Surface));
            painter.drawText(box, Qt::AlignCenter, name);
            legendAt = box.right();
        }
    }
}

void LinePlot::resizeEvent(QResizeEvent* event)
{
    Plot::resizeEvent(event);
    refresh();
}

void LinePlot::showEvent(QShowEvent* event)
{
    Plot::showEvent(event);
    refresh();
}

void LinePlot::keyPressEvent(QKeyEvent* event)
{
    const double stride = xAxis->range().size() / 4;
    switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal: xAxis->scaleRange(0.5); break;
    case Qt::Key_Minus: xAxis->scaleRange(2); break;
    case Qt::Key_Left: xAxis->moveRange(-stride); break;
    case Qt::Key_Right: xAxis->moveRange(stride); break;
    case Qt::Key_Home: xAxis->setRange(wholeRange()); break;
    default: event->ignore();
    }
}

} // namespace leash::ui
