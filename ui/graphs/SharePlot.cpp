#include "ui/graphs/SharePlot.h"

#include "ui/base/Widgets.h"

#include <numeric>

namespace leash::ui {

SharePlot::SharePlot()
    : Plot(tr("Share of the device over time"))
{
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    for (int percent = 0; percent <= 100; percent += 25)
        ticker->addTick(percent, QString("%1 %").arg(percent));
    yAxis->setTicker(ticker);
    yAxis->setRange(0, 102);
    xAxis->setTickLabels(false);
    setTimeMargins(fontMetrics().height() + 4, fontMetrics().height() / 2 + 3);
    setMinimumHeight(fontMetrics().height() * 7);

    addDrawing(Depth::Data, [this](QCPPainter& painter) { drawOthers(painter); });
    addDrawing(Depth::Data, [this](QCPPainter& painter) { drawShares(painter); });
    m_load = addGraph();
    m_capHistory = addGraph();
    // The timeline has already reduced them to columns.
    m_load->setAdaptiveSampling(false);
    m_capHistory->setAdaptiveSampling(false);
    addDrawing(Depth::Overlay, [this](QCPPainter& painter) { drawReasons(painter); });
    addDrawing(Depth::Overlay, [this](QCPPainter& painter) { drawCapChanges(painter); });
    addDrawing(Depth::Overlay, [this](QCPPainter& painter) { drawCapLine(painter); });
    addDrawing(Depth::Overlay, [this](QCPPainter& painter) { drawResets(painter); });
}

void SharePlot::display(std::shared_ptr<const Frame> frame, const Watched& watched)
{
    m_frame = std::move(frame);
    if (!m_grabOffset) {
        m_cap = watched.hasOpenCl() ? std::optional(watched.inForce.cap) : std::nullopt;
        m_isAuto = watched.inForce.reason == CapReason::Alone;
    }
    const auto oldest = m_frame->now - m_frame->length;
    m_lowerings.clear();
    const auto& reasons = watched.timeline.reasonChanges();
    for (auto change = reasons.begin(); change != reasons.end(); ++change) {
        const Span span{std::max(change->time, oldest), change + 1 == reasons.end() ? m_frame->now : change[1].time};
        if (change->reason > CapReason::Alone && span.length() > 0ns)
            m_lowerings.emplace_back(span, change->reason);
    }
    m_resets.clear();
    std::ranges::copy_if(watched.timeline.resets(), std::back_inserter(m_resets),
                         [&](Instant time) { return time >= oldest; });
    const auto& capChanges = watched.timeline.capChanges();
    m_capChanges.clear();
    std::copy_if(capChanges.rbegin(), capChanges.rend(), std::back_inserter(m_capChanges),
                 [&](const CapChange& change) { return change.span.start >= oldest; });
    m_load->data()->set(m_frame->trace(Gauge::Busy), true);
    m_capHistory->data()->set(m_frame->trace(Gauge::CapPercent), true);
    setTimeAxis(m_frame->length);
    replot();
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
        const QRectF stretch(QPointF(xAxis->coordToPixel(m_frame->xOf(span.start)), area.top() - 3),
                             QPointF(xAxis->coordToPixel(m_frame->xOf(span.end)), area.top()));
        painter.fillRect(stretch, tintOf(color(Tone::Limit), reason == CapReason::Others ? 0.5 : 1, palette()));
    }
}

void SharePlot::drawOthers(QCPPainter& painter) const
{
    // From zero, since our own shares are painted over its lower part.
    QPolygonF outline;
    for (const auto& column : m_frame->columns) {
        double ours = 0;
        for (const auto& [job, share] : column.shares)
            ours += 100 * share;
        const auto& counted = column.gauge(Gauge::Others);
        const auto& busy = column.gauge(Gauge::Busy);
        const double top = counted ? ours + std::midpoint(counted->low, counted->high)
            : busy                 ? std::midpoint(busy->low, busy->high)
                                   : 0;
        outline.append({xAxis->coordToPixel(m_frame->xOf(column)), yAxis->coordToPixel(std::min(top, 100.0))});
    }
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
        const int x = qRound(xAxis->coordToPixel(m_frame->xOf(time)));
        const QRect flag(QPoint(x - size.width() / 2, area.top() - size.height()), size);
        painter.fillRect(x - 1, area.top(), 2, area.height(), color(Tone::Bad));
        painter.fillRect(flag, color(Tone::Bad));
        painter.setPen(color(Tone::Surface));
        painter.drawText(flag, Qt::AlignCenter, tr("reset"));
    }
}

void SharePlot::drawShares(QCPPainter& painter) const
{
    const auto& columns = m_frame->columns;
    std::map<JobId, std::pair<std::size_t, std::size_t>> extents; // with a column to spare, in which to reach zero
    for (std::size_t i = 0; i < columns.size(); ++i) {
        for (const auto& [job, share] : columns[i].shares)
            extents.try_emplace(job, i - (i > 0 ? 1 : 0), 0).first->second.second = std::min(i + 2, columns.size());
    }

    std::vector<double> stacked(columns.size());
    std::map<JobId, QPolygonF> outlines;
    painter.setPen(Qt::NoPen);
    for (const auto& [job, extent] : extents) {
        auto& top = outlines[job];
        QPolygonF bottom;
        for (auto i = extent.first; i < extent.second; ++i) {
            const double x = xAxis->coordToPixel(m_frame->xOf(columns[i]));
            bottom.append({x, yAxis->coordToPixel(100 * stacked[i]) + 1});
            if (const auto share = columns[i].shares.find(job); share != columns[i].shares.end())
                stacked[i] += share->second;
            top.append({x, yAxis->coordToPixel(100 * stacked[i])});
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
        const int x = qRound(xAxis->coordToPixel(m_frame->xOf(change.span.start)));
        if (std::exchange(lastX, x) == x)
            continue;
        painter.fillRect(x, area.top(), 1, area.height(), tintOf(color(Tone::Limit), 0.4, palette()));
        painter.fillRect(x - 1, area.top() - 3, 3, 4, color(Tone::Limit));
        label(x, qtText(change.from.word() + " → " + change.to.word()));
    }
    for (auto lowering = m_lowerings.rbegin(); lowering != m_lowerings.rend(); ++lowering) {
        const auto& [span, reason] = *lowering;
        label(qRound(xAxis->coordToPixel(m_frame->xOf(span.start + span.length() / 2))), qtText(describe(reason)));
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
    if (event->button() == Qt::LeftButton && isOnCapLine(event->position()))
        m_grabOffset = event->position().y() - capHeight();
}

void SharePlot::mouseMoveEvent(QMouseEvent* event)
{
    setCursor(m_grabOffset || isOnCapLine(event->position()) ? Qt::SizeVerCursor : Qt::ArrowCursor);
    if (!m_grabOffset)
        return;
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
    // A mere click on the line must not turn an automatic cap into a fixed one.
    if (event->button() == Qt::LeftButton && std::exchange(m_grabOffset, std::nullopt)
        && std::exchange(m_hasDragged, false))
        emit capDropped(*m_cap);
}

} // namespace leash::ui
