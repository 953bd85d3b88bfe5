#include "ui/monitor/Chart.h"

#include "ui/base/Widgets.h"
#include "ui/graphs/TimeAxis.h"

#include <QtWidgets>

#include <ranges>

namespace leash::ui {
namespace {

constexpr int swatchWidth = 12;
constexpr double bytesPerGiB = 1 << 30;

/// The next round number whose half is round too.
double roundedUp(double value)
{
    const double decade = std::pow(10, std::floor(std::log10(std::max(value, 1.0))));
    for (const double factor : {1.0, 1.2, 1.6, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0}) {
        if (factor * decade >= value)
            return factor * decade;
    }
    return 10 * decade;
}

double topOfScale(Quantity quantity, double least, double peak)
{
    if (quantity == Quantity::Memory)
        return std::max({least, peak, 1.0});
    if (quantity == Quantity::Load)
        return least;
    // A limit at the very top would be lost in the frame.
    return quantity == Quantity::Power ? roundedUp(std::max({least * 1.05, peak, 10.0}))
                                       : roundedUp(std::max({least, peak, 10.0}));
}

QString scaleText(Quantity quantity, double value)
{
    if (quantity != Quantity::Memory)
        return QString::number(value);
    const double gibibytes = value / bytesPerGiB;
    return QString::number(gibibytes, 'f', gibibytes < 9.95 ? 1 : 0).remove(".0");
}

} // namespace

Chart::Chart(const Watched& card, Quantity quantity)
    : m_card(card)
    , m_quantity(quantity)
    , m_titleFont(scaledFont(1, QFont::DemiBold))
{
    setObjectName("chart" + qtText(nameOf(quantity)));
    setAccessibleName(qtText(nameOf(quantity)));
    setFont(scaledFont(0.88));
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMouseTracking(true);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Expanding);
    setLegendRows(1);
}

void Chart::display(Span view, std::optional<Instant> cursor, std::optional<int> process)
{
    m_view = view;
    m_cursor = cursor;
    const auto topic = Topic::of(m_card, m_quantity, cursor, process, palette());
    m_headline = topic.headline;
    m_ceiling = topic.ceiling;
    m_curves.clear();
    m_legend.clear();
    double peak = m_ceiling.value_or(0);
    for (const auto& line : topic.lines) {
        m_curves.push_back({Curve(*line.trend, view, plotArea().width()), line.color, line.style});
        peak = std::max(peak, m_curves.back().curve.peak());
        // The headline has the first one's value.
        const bool isFirst = m_legend.empty();
        if (topic.lines.size() > 1 || m_quantity == Quantity::Memory)
            addToLegend(isFirst ? line.label : line.label + ' ' + line.text, line.color,
                        line.style == Topic::Line::Style::Dashed);
    }
    m_top = topOfScale(m_quantity, topic.leastTop, peak);
    if (m_ceiling)
        addToLegend(tr("ceiling %1").arg(qtText(formatMeasure(m_quantity, *m_ceiling))), colorOf(Tone::Bad, palette()),
                    true);

    m_throttled.clear();
    for (const auto& span : m_card.history.throttled()) {
        if (topic.showsThrottling && span.end > view.start)
            m_throttled.push_back(overlapOf(span, view));
    }
    if (!m_throttled.empty())
        addToLegend(tr("throttled"), colorOf(Tone::Limit, palette()), false);

    QStringList parts{m_headline};
    for (const auto& entry : m_legend)
        parts << entry.text;
    setAccessibleDescription(parts.join(", "));
    update();
}

void Chart::addToLegend(const QString& text, const QColor& color, bool isDashed)
{
    const auto shown = fontMetrics().elidedText(text, Qt::ElideMiddle, width() - swatchWidth);
    // In steps, so that entries do not shiver as their figures change.
    const int step = fontMetrics().horizontalAdvance('0');
    const int needed = swatchWidth + fontMetrics().horizontalAdvance(shown);
    const bool wraps = m_legend.empty() || m_legendEnd + needed > width();
    const int x = wraps ? 0 : m_legendEnd;
    m_legend.push_back({shown, color, isDashed, x, legendRowsNeeded() - (wraps ? 0 : 1)});
    m_legendEnd = x + (needed / step + 2) * step;
}

void Chart::setLegendRows(int rows)
{
    m_legendRows = rows;
    setMinimumHeight(fontMetrics().height() * (7 + rows));
}

QRect Chart::plotArea() const
{
    const int line = fontMetrics().height();
    return rect().adjusted(
        fontMetrics().horizontalAdvance(m_top >= 1000 && m_quantity != Quantity::Memory ? "8888" : "888") + 5,
        line * 3 / 2 + 5, -1, -(m_legendRows + 1) * line - 4);
}

double Chart::xOf(Instant time) const
{
    const auto area = plotArea();
    return area.left() + area.width() * toSeconds(time - m_view.start) / toSeconds(m_view.length());
}

void Chart::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.fillRect(rect(), colorOf(Tone::Surface, palette()));
    drawCurves(painter);
    drawScales(painter);
    drawEvents(painter);
    drawLegend(painter);

    painter.setFont(m_titleFont);
    painter.setPen(colorOf(Tone::Text, palette()));
    const auto metrics = painter.fontMetrics();
    const int start = width() - metrics.horizontalAdvance(m_headline);
    painter.drawText(start, metrics.ascent(), m_headline);
    painter.setPen(colorOf(Tone::Muted, palette()));
    painter.drawText(0, metrics.ascent(), metrics.elidedText(accessibleName(), Qt::ElideRight, start - 4));
}

void Chart::drawCurves(QPainter& painter) const
{
    const auto area = plotArea();
    for (const auto& [curve, color, style] : m_curves) {
        if (style == Topic::Line::Style::Filled)
            curve.fill(painter, area, m_top, tintOf(color, 0.18, palette()));
    }
    for (const auto& [curve, color, style] : std::views::reverse(m_curves))
        curve.drawSpread(painter, area, m_top, tintOf(color, 0.34, palette()));
    for (const int half : {0, 1, 2}) {
        painter.fillRect(area.left(), area.top() + area.height() * half / 2, area.width(), 1,
                         tintOf(colorOf(Tone::Text, palette()), half == 2 ? 0.25 : 0.12, palette()));
    }
    for (const auto& [curve, color, style] : std::views::reverse(m_curves))
        curve.stroke(painter, area, m_top, color, style == Topic::Line::Style::Dashed);
    painter.setRenderHint(QPainter::Antialiasing, false);
}

void Chart::drawScales(QPainter& painter) const
{
    const auto area = plotArea();
    const auto metrics = fontMetrics();
    painter.setPen(colorOf(Tone::Muted, palette()));
    for (const int half : {0, 1, 2}) {
        const auto text = scaleText(m_quantity, m_top * (2 - half) / 2);
        if (half != 1 || area.height() > 3 * metrics.height()) {
            painter.drawText(area.left() - 5 - metrics.horizontalAdvance(text),
                             area.top() + area.height() * half / 2 + metrics.capHeight() / 2, text);
        }
    }
    const int baseline = area.bottom() + 3 + metrics.ascent();
    if (m_cursor) {
        const auto text = tr("%1 ago").arg(briefText(std::max<Duration>(m_view.end - *m_cursor, 1s)));
        const int room = metrics.horizontalAdvance(text);
        painter.setPen(colorOf(Tone::Text, palette()));
        painter.drawText(std::max(std::min(qRound(xOf(*m_cursor)) - room / 2, width() - room), 0), baseline, text);
        return;
    }
    painter.drawText(area.left(), baseline, tr("−%1 min").arg(m_view.length() / 1min));
    painter.drawText(width() - metrics.horizontalAdvance(tr("now")), baseline, tr("now"));
}

void Chart::drawEvents(QPainter& painter) const
{
    const auto area = plotArea();
    for (const auto& [start, end] : m_throttled) {
        painter.fillRect(QRectF(xOf(start), area.top() - 2, std::max(xOf(end) - xOf(start), 1.0), 4),
                         colorOf(Tone::Limit, palette()));
    }
    for (const auto reset : m_card.timeline.resets()) {
        if (reset > m_view.start)
            painter.fillRect(QRectF(xOf(reset) - 1, area.top(), 2, area.height()), colorOf(Tone::Bad, palette()));
    }
    if (m_ceiling) {
        const int y = area.bottom() - qRound(area.height() * *m_ceiling / m_top);
        painter.setPen(QPen(colorOf(Tone::Bad, palette()), 1, Qt::DashLine));
        painter.drawLine(area.left(), y, area.right(), y);
    }
    if (m_cursor)
        painter.fillRect(QRectF(xOf(*m_cursor), area.top(), 1, area.height()), colorOf(Tone::Muted, palette()));
}

void Chart::drawLegend(QPainter& painter) const
{
    const auto metrics = fontMetrics();
    painter.setPen(colorOf(Tone::Text, palette()));
    for (const auto& [text, color, isDashed, x, row] : m_legend) {
        const int baseline = height() - (m_legendRows - row) * metrics.height() + metrics.ascent();
        const int middle = baseline - metrics.xHeight() / 2 - 1;
        painter.fillRect(isDashed ? QRect(x, middle, 8, 2) : QRect(x, middle - 3, 8, 8), color);
        painter.drawText(x + swatchWidth, baseline, text);
    }
}

void Chart::resizeEvent(QResizeEvent* event)
{
    if (event->size().width() != event->oldSize().width())
        emit resized();
}

void Chart::mouseMoveEvent(QMouseEvent* event)
{
    const auto area = plotArea();
    const double part = (area.right() - event->position().x()) / std::max(area.width(), 1);
    emit pointedAt(area.contains(event->position().toPoint()) ? std::optional(scaled(m_view.length(), part))
                                                              : std::nullopt);
}

void Chart::leaveEvent(QEvent*)
{
    emit pointedAt(std::nullopt);
}

} // namespace leash::ui
