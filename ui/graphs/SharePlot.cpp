#include "ui/graphs/SharePlot.h"

#include "ui/base/Widgets.h"

namespace leash::ui {

SharePlot::SharePlot(TimeAxis& axis)
    : TimePlot(tr("Share of the device over time"), axis)
{
    yAxis->setRange(0, 102);
    setTimeMargins(fontMetrics().height() + 4, fontMetrics().height() / 2 + 3);
    setMinimumHeight(fontMetrics().height() * 5);

    addDrawing(Depth::Data, [this](QCPPainter& painter) { drawOthers(painter); });
    addDrawing(Depth::Data, [this](QCPPainter& painter) { drawShares(painter); });
    addDrawing(Depth::Data, [this](QCPPainter& painter) { drawPeaks(painter); });
    m_load = addGraph();
    m_capHistory = addGraph();
    addDrawing(Depth::Overlay, [this](QCPPainter& painter) { drawReasons(painter); });
    addDrawing(Depth::Overlay, [this](QCPPainter& painter) { drawCapChanges(painter); });
    addDrawing(Depth::Overlay, [this](QCPPainter& painter) { drawCapLine(painter); });
    addDrawing(Depth::Overlay, [this](QCPPainter& painter) { drawResets(painter); });
}

void SharePlot::prepare(const Subject& subject)
{
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    for (int percent = 0; percent <= 100; percent += axisRect()->height() > fontMetrics().height() * 5 ? 25 : 50)
        ticker->addTick(percent, QString("%1 %").arg(percent));
    yAxis->setTicker(ticker);
    if (!m_grabOffset) {
        m_cap = subject.cap ? std::optional(subject.cap->cap) : std::nullopt;
        m_isAuto = subject.cap && subject.cap->reason == CapReason::Alone;
    }

    const auto& timeline = *subject.timeline;
    const auto view = frame().view;
    const auto isInView = [&](Instant time) { return time >= view.start && time <= view.end; };
    m_lowerings.clear();
    const auto& reasons = timeline.reasonChanges();
    for (auto change = reasons.begin(); change != reasons.end(); ++change) {
        const auto span = overlapOf({change->time, change + 1 == reasons.end() ? view.end : change[1].time}, view);
        if (change->reason > CapReason::Alone && span.length() > 0ns)
            m_lowerings.emplace_back(span, change->reason);
    }
    m_resets.clear();
    std::ranges::copy_if(timeline.resets(), std::back_inserter(m_resets), isInView);
    m_capChanges.clear();
    std::ranges::copy_if(std::views::reverse(timeline.capChanges()), std::back_inserter(m_capChanges), isInView,
                         [](const CapChange& change) { return change.span.start; });
    setLine(m_load, timeline.series(Gauge::Busy));
    setLine(m_capHistory, timeline.series(Gauge::CapPercent));

    m_totals.clear();
    for (const auto& column : frame().columns) {
        const auto others = timeline.series(Gauge::Others).mean(column.span);
        m_totals.push_back(others ? 100 * frame().shareIn(m_totals.size()) + *others
                                  : timeline.series(Gauge::Busy).mean(column.span).value_or(0));
    }
}

void SharePlot::recolor()
{
    m_load->setPen(QPen(color(Tone::Muted), 1));
    m_capHistory->setPen(QPen(color(Tone::Limit), 2));
}

void SharePlot::drawReasons(QCPPainter& painter) const
{
    const auto area = axisRect()->rect();
    for (const auto& [span, reason] : m_lowerings) {
        const QRectF stretch(QPointF(xOf(span.start), area.top() - 3), QPointF(xOf(span.end), area.top()));
        painter.fillRect(stretch, tintOf(color(Tone::Limit), reason == CapReason::Others ? 0.5 : 1, palette()));
    }
}

void SharePlot::drawOthers(QCPPainter& painter) const
{
    // From zero, since our own shares are painted over its lower part.
    QPolygonF outline;
    for (std::size_t i = 0; i < m_totals.size(); ++i)
        outline.append({xOf(middleOf(frame().columns[i].span)), yAxis->coordToPixel(std::min(m_totals[i], 100.0))});
    if (outline.empty())
        return;
    const double zero = yAxis->coordToPixel(0);
    outline << QPointF(outline.back().x(), zero) << QPointF(outline.front().x(), zero);
    painter.setPen(Qt::NoPen);
    painter.setBrush(tintOf(color(Tone::Muted), 0.28, palette()));
    painter.drawPolygon(outline);
}

void SharePlot::drawResets(QCPPainter& painter) const
{
    const auto area = axisRect()->rect();
    painter.setFont(scaledFont(0.88, QFont::DemiBold));
    const QSize size = painter.fontMetrics().size(0, tr("reset")) + QSize(8, 2);
    for (const auto time : m_resets) {
        const int x = qRound(xOf(time));
        const QRect flag(QPoint(x - size.width() / 2, area.top() - size.height()), size);
        painter.fillRect(x - 1, area.top(), 2, area.height(), color(Tone::Bad));
        painter.fillRect(flag, color(Tone::Bad));
        painter.setPen(color(Tone::Surface));
        painter.drawText(flag, Qt::AlignCenter, tr("reset"));
    }
}

void SharePlot::drawShares(QCPPainter& painter) const
{
    const auto& columns = frame().columns;
    std::vector<double> stacked(columns.size());
    std::map<JobId, QPolygonF> outlines;
    painter.setPen(Qt::NoPen);
    for (const auto& [job, curve] : frame().shares) {
        auto& top = outlines[job];
        QPolygonF bottom;
        for (auto i = curve.firstColumn; i < curve.firstColumn + curve.shares.size(); ++i) {
            const double below = yAxis->coordToPixel(100 * stacked[i]) + 1;
            const double above = yAxis->coordToPixel(100 * (stacked[i] += curve.at(i)));
            const auto addAt = [&](Instant time) {
                bottom.append({xOf(time), below});
                top.append({xOf(time), above});
            };
            if (frame().isCoarse()) {
                addAt(columns[i].span.start);
                addAt(columns[i].span.end);
            } else {
                addAt(middleOf(columns[i].span));
            }
        }
        std::ranges::reverse(bottom);
        painter.setBrush(tintOf(colorOf(job, palette()), 0.38, palette()));
        painter.drawPolygon(top + bottom);
    }
    painter.setAntialiasing(true);
    for (const auto& [job, outline] : outlines) {
        painter.setPen(QPen(colorOf(job, palette()), 0));
        painter.drawPolyline(outline);
    }
}

/// A burst that is much shorter than a column would be lost in its mean.
void SharePlot::drawPeaks(QCPPainter& painter) const
{
    constexpr double worthShowing = 0.15;
    const auto ink = tintOf(color(Tone::Accent), 0.5, palette());
    for (std::size_t i = 0; i < frame().columns.size(); ++i) {
        const auto& column = frame().columns[i];
        if (column.peakShare == 0 || column.peakShare < frame().shareIn(i) + worthShowing)
            continue;
        const int top = qRound(yAxis->coordToPixel(100 * column.peakShare));
        painter.fillRect(qRound(xOf(middleOf(column.span))), top, 1,
                         qRound(yAxis->coordToPixel(100 * frame().shareIn(i))) - top, ink);
    }
}

void SharePlot::drawCapChanges(QCPPainter& painter) const
{
    const auto area = axisRect()->rect();
    painter.setFont(font());
    QRegion taken;
    // Where labels would collide, the one that was placed first wins.
    const auto label = [&](int x, const QString& text) {
        const int half = fontMetrics().horizontalAdvance(text) / 2 + 4;
        const QRect box(x - half, 0, 2 * half, area.top() - 3);
        if (taken.intersects(box))
            return;
        taken += box;
        painter.setPen(color(Tone::Limit));
        painter.drawText(box, Qt::AlignCenter, text);
    };
    std::optional<int> lastX;
    for (const auto& change : m_capChanges) {
        const int x = qRound(xOf(change.span.start));
        if (std::exchange(lastX, x) == x)
            continue;
        painter.fillRect(x, area.top(), 1, area.height(), tintOf(color(Tone::Limit), 0.4, palette()));
        painter.fillRect(x - 1, area.top() - 3, 3, 4, color(Tone::Limit));
        label(x, qtText(change.from.word() + " → " + change.to.word()));
    }
    for (auto lowering = m_lowerings.rbegin(); lowering != m_lowerings.rend(); ++lowering) {
        const auto& [span, reason] = *lowering;
        label(qRound(xOf(middleOf(span))), qtText(describe(reason)));
    }
}

void SharePlot::drawCapLine(QCPPainter& painter) const
{
    if (!m_cap)
        return;
    const auto area = axisRect()->rect();
    const double y = capHeight();
    painter.setPen(QPen(color(Tone::Limit), 1, Qt::DashLine));
    painter.drawLine(QLineF(area.left(), y, area.right() + 6, y));

    const double height = fontMetrics().height() + 4;
    const QRectF handle(area.right() + 5, y - height / 2, width() - area.right() - 7, height);
    painter.setAntialiasing(true);
    painter.setPen(Qt::NoPen);
    painter.setBrush(color(Tone::Limit));
    painter.drawRoundedRect(handle, height / 2, height / 2);
    painter.setPen(color(Tone::Surface));
    painter.setFont(scaledFont(0.88, QFont::DemiBold));
    painter.drawText(handle, Qt::AlignCenter,
                     qtText((m_isAuto ? Cap::automatic() : Cap::nearest(std::round(m_cap->percent()))).text()));
}

double SharePlot::capHeight() const
{
    return yAxis->coordToPixel(m_cap.value_or(Cap::off()).percent());
}

bool SharePlot::isOnCapLine(QPointF position) const
{
    return m_cap && position.x() >= axisRect()->left()
        && std::abs(position.y() - capHeight()) <= fontMetrics().height() * 0.7;
}

void SharePlot::mousePressEvent(QMouseEvent* event)
{
    if (event->button() == Qt::LeftButton && !event->modifiers() && isOnCapLine(event->position())) {
        m_grabOffset = event->position().y() - capHeight();
        emit pointedAt(std::nullopt);
    } else {
        TimePlot::mousePressEvent(event);
    }
}

void SharePlot::mouseMoveEvent(QMouseEvent* event)
{
    if (!m_grabOffset) {
        if (!event->buttons())
            setCursor(isOnCapLine(event->position()) ? Qt::SizeVerCursor : Qt::ArrowCursor);
        TimePlot::mouseMoveEvent(event);
        return;
    }
    const auto cap = Cap::nearest(std::round(yAxis->pixelToCoord(event->position().y() - *m_grabOffset)));
    if (std::exchange(m_cap, cap) == cap)
        return;
    m_isAuto = false;
    m_hasDragged = true;
    replot(rpQueuedReplot);
    emit capDragged(cap);
}

void SharePlot::mouseReleaseEvent(QMouseEvent* event)
{
    TimePlot::mouseReleaseEvent(event);
    // A mere click on the line must not turn an automatic cap into a fixed one.
    if (event->button() == Qt::LeftButton && std::exchange(m_grabOffset, std::nullopt)
        && std::exchange(m_hasDragged, false))
        emit capDropped(*m_cap);
}

} // namespace leash::ui
