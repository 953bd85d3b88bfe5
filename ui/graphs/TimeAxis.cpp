#include "ui/graphs/TimeAxis.h"

#include "ui/base/Widgets.h"

#include <QTime>

namespace leash::ui {

QString briefText(Duration time)
{
    if (time < 10s)
        return time < 1us ? QString("0") : qtText(formatDuration(time));
    const auto [unit, name] = time < 100s ? std::pair(1s, "s")
        : time < 100min                   ? std::pair(60s, "min")
                                          : std::pair(3600s, "h");
    const double count = toSeconds(time) / toSeconds(unit);
    return QString("%1 %2").arg(count, 0, 'f', count < 9.95 ? 1 : 0).arg(name);
}

void TimeAxis::advance(Instant now)
{
    m_bounds = {now - Timeline::liveReach, now};
    m_view = confined(m_isLive ? Span{now - m_view.length(), now} : m_view);
    if (m_isLive)
        m_midnight = now - QTime::currentTime().msecsSinceStartOfDay() * 1ms;
}

void TimeAxis::setRecording(Span span)
{
    m_isRecording = true;
    m_bounds = {span.start, std::max(span.end, span.start + shortestView)};
    setCursor(std::nullopt);
    select(std::nullopt);
    setView(m_bounds);
}

Span TimeAxis::confined(Span view) const
{
    const auto length = std::clamp(view.length(), shortestView, m_bounds.length());
    const auto start = std::clamp(view.start, m_bounds.start, m_bounds.end - length);
    return {start, start + length};
}

void TimeAxis::setView(Span view)
{
    m_view = confined(view);
    m_isLive = !m_isRecording && m_view.end == m_bounds.end;
    emit viewChanged();
}

void TimeAxis::zoom(double factor, Instant anchor)
{
    const auto length = std::clamp(scaled(m_view.length(), factor), shortestView, m_bounds.length());
    const auto end = anchor + scaled(m_view.end - anchor, toSeconds(length) / toSeconds(m_view.length()));
    setView({end - length, end});
}

void TimeAxis::setLive(bool isLive)
{
    if (isLive) {
        showLast(m_view.length());
    } else {
        m_isLive = false;
        emit viewChanged();
    }
}

void TimeAxis::setCursor(std::optional<Instant> time, const std::optional<DispatchRecord>& marked)
{
    m_marked = marked;
    if (std::exchange(m_cursor, time) || time)
        emit cursorChanged();
}

void TimeAxis::select(std::optional<Span> span)
{
    m_selection = span && span->length() > 0ns ? span : std::nullopt;
    emit selectionChanged();
}

Instant TimeAxis::origin() const
{
    return m_isRecording ? m_bounds.start : m_isLive ? m_bounds.end : m_midnight;
}

QString TimeAxis::tickText(Duration sinceOrigin, Duration step) const
{
    if (!m_isLive)
        return textOf(origin() + sinceOrigin, step);
    if (sinceOrigin == 0ns)
        return tr("now");
    const std::array<std::pair<Duration, QString>, 4> units{
        {{1min, tr("−%1 min")}, {1s, tr("−%1 s")}, {1ms, tr("−%1 ms")}, {1us, tr("−%1 µs")}}};
    const auto& [unit, text] =
        *std::find_if(units.begin(), units.end() - 1, [&](const auto& each) { return step >= each.first; });
    return text.arg(-sinceOrigin / unit);
}

QString TimeAxis::textOf(Instant time, Duration precision) const
{
    const std::chrono::hh_mm_ss parts(m_isRecording ? std::max(time - m_bounds.start, 0ns)
                                                    : (time - m_midnight + 24h) % 24h);
    std::size_t decimals = 0;
    for (Duration unit = 1s; unit > std::max<Duration>(precision, 1us); unit /= 10)
        ++decimals;
    const auto fraction = fmt::format(".{:09}", parts.subseconds().count()).substr(0, decimals > 0 ? decimals + 1 : 0);
    const auto [hours, minutes, seconds] =
        std::tuple(parts.hours().count(), parts.minutes().count(), parts.seconds().count());

    if (!m_isRecording || m_bounds.length() >= 1h)
        return qtText(fmt::format("{}:{:02}:{:02}{}", hours, minutes, seconds, fraction));
    if (m_bounds.length() >= 1min)
        return qtText(fmt::format("{}:{:02}{}", minutes, seconds, fraction));
    return qtText(fmt::format("{}{} s", seconds, fraction));
}

} // namespace leash::ui
