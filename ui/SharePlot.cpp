#include "ui/SharePlot.h"

#include "ui/Widgets.h"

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

    addDrawing(Depth::Data, [this](QCPPainter& painter) { drawShares(painter); });
    m_load = addGraph();
    m_capHistory = addGraph();
    // The timeline has already reduced them to columns.
    m_load->setAdaptiveSampling(false);
    m_capHistory->setAdaptiveSampling(false);
    addDrawing(Depth::Overlay, [this](QCPPainter& painter) { drawCapChanges(painter); });
    addDrawing(Depth::Overlay, [this](QCPPainter& painter) { drawCapLine(painter); });
}

void SharePlot::display(std::shared_ptr<const Frame> frame, const std::deque<CapChange>& capChanges, Cap cap)
{
    m_frame = std::move(frame);
    m_cap = cap;
    m_capChanges.clear();
    std::copy_if(capChanges.rbegin(), capChanges.rend(), std::back_inserter(m_capChanges),
                 [&](const CapChange& change) { return change.span.start >= m_frame->now - m_frame->length; });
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
    const auto numberText = [](Cap cap) { return cap.isOff() ? tr("off") : QString::number(cap.percent()); };
    painter.setFont(font());
    int roomUpTo = width();
    std::optional<int> lastX;
    for (const auto& change : m_capChanges) {
        const int x = qRound(xAxis->coordToPixel(m_frame->xOf(change.span.start)));
        if (std::exchange(lastX, x) == x)
            continue;
        painter.fillRect(x, area.top(), 1, area.height(), tintOf(color(Tone::Limit), 0.4, palette()));
        painter.fillRect(x - 1, area.top() - 3, 3, 4, color(Tone::Limit));

        // Where labels would collide, the newer one wins.
        const auto text = numberText(change.from) + " → " + numberText(change.to);
        const int half = fontMetrics().horizontalAdvance(text) / 2 + 4;
        if (x + half > roomUpTo)
            continue;
        roomUpTo = x - half;
        painter.setPen(color(Tone::Limit));
        painter.drawText(QRect(x - half, 0, 2 * half, area.top() - 3), Qt::AlignCenter, text);
    }
}

void SharePlot::drawCapLine(QCPPainter& painter) const
{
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
    painter.drawText(handle, Qt::AlignCenter, qtText(m_cap.text()));
}

double SharePlot::capHeight() const
{
    return yAxis->coordToPixel(m_cap.percent());
}

bool SharePlot::isOnCapLine(QPointF position) const
{
    return position.x() >= axisRect()->left() && std::abs(position.y() - capHeight()) <= fontMetrics().height() * 0.7;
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
    replot(rpQueuedReplot);
    emit capDragged(cap);
}

void SharePlot::mouseReleaseEvent(QMouseEvent* event)
{
    if (event->button() == Qt::LeftButton && std::exchange(m_grabOffset, std::nullopt))
        emit capDropped(m_cap);
}

} // namespace leash::ui
