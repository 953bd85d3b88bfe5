#include "ui/graphs/LanePlot.h"

#include <set>

namespace leash::ui {

LanePlot::LanePlot(TimeAxis& axis)
    : TimePlot(tr("Build, wait and run time of each job"), axis)
{
    setTimeMargins(0, 2);
    setFixedHeight(fontMetrics().height() * 2 + 6);
    hideAxis(yAxis);
    addDrawing(Depth::Data, [this](QCPPainter& painter) {
        drawPhases(painter);
        areDispatchesWide() ? drawDispatches(painter) : drawColumns(painter);
    });
    addDrawing(Depth::Overlay, [this](QCPPainter& painter) { drawNames(painter); });
}

void LanePlot::prepare(const Subject& subject)
{
    m_stays.clear();
    const auto include = [&](JobId job, Span span) {
        auto& known = m_stays.try_emplace(job, Stay{span}).first->second.span;
        known = {std::min(known.start, span.start), std::max(known.end, span.end)};
    };
    for (const auto& phase : frame().phases)
        include(phase.job, phase.span);
    for (const auto& column : frame().columns) {
        for (const auto& [job, times] : column.jobs)
            include(job, {middleOf(column.span), middleOf(column.span)});
    }

    std::vector<std::vector<Span>> lanes;
    for (auto& [job, stay] : m_stays) {
        // Columns blur the instant at which one job ends and the next begins.
        const auto collides = [&, span = stay.span](Span other) {
            return overlapOf(span, other).length() > std::min(2 * frame().pixel, frame().view.length() / 100);
        };
        auto lane =
            std::ranges::find_if(lanes, [&](const auto& taken) { return std::ranges::none_of(taken, collides); });
        if (lane == lanes.end())
            lane = lanes.emplace(lane);
        lane->push_back(stay.span);
        stay.lane = static_cast<int>(lane - lanes.begin());
        stay.name = subject.nameOf(job);
    }
    m_lanes = static_cast<int>(lanes.size());
}

QRect LanePlot::rectIn(const Stay& stay, Span span) const
{
    // A single lane leaves room for names above it.
    const auto area = axisRect()->rect().adjusted(0, m_lanes == 1 ? fontMetrics().height() : 0, 0, 0);
    const int top = area.top() + stay.lane * area.height() / m_lanes;
    const int height = area.top() + (stay.lane + 1) * area.height() / m_lanes - top;
    return rectOf(span, top, height > 4 ? height - 1 : std::max(height, 1));
}

bool LanePlot::isInLaneOf(JobId job, QPointF position) const
{
    const auto stay = m_stays.find(job);
    if (stay == m_stays.end())
        return false;
    const auto lane = rectIn(stay->second, frame().view);
    return m_lanes == 1 || (position.y() >= lane.top() && position.y() <= lane.bottom() + 1);
}

std::optional<double> LanePlot::distanceTo(const DispatchRecord& record, QPointF position) const
{
    if (!isInLaneOf(record.job, position))
        return std::nullopt;
    return distanceAlongTime({waitOf(record).start, record.span.end}, position.x());
}

std::optional<JobPhase> LanePlot::phaseAt(QPointF position) const
{
    const auto found = std::ranges::find_if(frame().phases, [&](const JobPhase& phase) {
        return phase.phase != Phase::Dispatching && isInLaneOf(phase.job, position)
            && distanceAlongTime(phase.span, position.x()) < 0.5;
    });
    return found == frame().phases.end() ? std::nullopt : std::optional(*found);
}

/// Narrow ones would be drawn wider than they are, over the waits between them.
bool LanePlot::areDispatchesWide() const
{
    const auto isWide = [&](const DispatchRecord& record) { return record.span.length() >= frame().pixel; };
    const auto& dispatches = frame().dispatches;
    return dispatches && 4 * std::ranges::count_if(*dispatches, isWide) >= 3 * std::ssize(*dispatches);
}

void LanePlot::drawPhases(QCPPainter& painter) const
{
    for (const auto& [job, phase, span] : frame().phases) {
        auto rect = rectIn(m_stays.at(job), span);
        if (phase == Phase::Dispatching)
            rect.setTop(rect.bottom());
        painter.fillRect(rect, color(phase == Phase::Building ? Tone::Muted : Tone::Border));
    }
}

void LanePlot::drawDispatches(QCPPainter& painter) const
{
    const auto waiting = waitColor();
    for (const auto& record : *frame().dispatches) {
        if (const auto stay = m_stays.find(record.job); stay != m_stays.end() && record.waited > frame().pixel / 2)
            painter.fillRect(rectIn(stay->second, waitOf(record)), waiting);
    }
    for (const auto& record : *frame().dispatches) {
        if (const auto stay = m_stays.find(record.job); stay != m_stays.end()) {
            const auto rect = rectIn(stay->second, record.span);
            painter.fillRect(rect.adjusted(0, 0, rect.width() > 3 ? -1 : 0, 0), colorOf(record.job, palette()));
        }
    }
}

/// In each column, the parts of its time in which the job ran and waited are stacked.
void LanePlot::drawColumns(QCPPainter& painter) const
{
    const auto waiting = waitColor();
    std::map<JobId, QColor> inks;
    for (const auto& [job, stay] : m_stays)
        inks[job] = colorOf(job, palette());
    for (const auto& column : frame().columns) {
        for (const auto& [job, times] : column.jobs) {
            const auto rect = rectIn(m_stays.at(job), column.span);
            const auto fill = [&](Duration time, const QColor& ink) {
                const double part = std::min(toSeconds(time) / toSeconds(column.span.length()), 1.0);
                painter.fillRect(rect.adjusted(0, rect.height() - std::max(qRound(part * rect.height()), 1), 0, 0),
                                 ink);
            };
            if (times.waited > 0ns)
                fill(times.ran + times.waited, waiting);
            if (times.ran > 0ns)
                fill(times.ran, inks[job]);
        }
    }
}

void LanePlot::drawNames(QCPPainter& painter) const
{
    const auto area = axisRect()->rect();
    painter.setFont(font());
    std::set<int> named;
    int right = width();
    for (const auto& [job, stay] : std::views::reverse(m_stays)) {
        const auto rect = rectIn(stay, overlapOf(stay.span, frame().view));
        const auto ink = colorOf(job, palette());
        if (m_lanes == 1 && right - rect.left() > 2 * fontMetrics().height()) {
            painter.setPen(ink);
            painter.drawText(rect.left(), area.top() + fontMetrics().ascent(),
                             fontMetrics().elidedText(stay.name, Qt::ElideRight, right - rect.left() - 4));
        } else if (m_lanes > 1 && rect.height() >= fontMetrics().capHeight() && named.insert(stay.lane).second) {
            drawNote(painter, rect.center().y(),
                     fontMetrics().elidedText(stay.name, Qt::ElideRight, width() - area.right() - 7), ink);
        }
        right = rect.left();
    }
}

} // namespace leash::ui
