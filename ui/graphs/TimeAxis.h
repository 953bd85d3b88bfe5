#pragma once

#include "core/monitor/timeline/Timeline.h"

#include <QObject>

namespace leash::ui {

/// "38 ms", "9.3 s", "18 min": for where there is room for only seven characters.
QString briefText(Duration time);

/// What all graphs have in common: the time in view, the cursor and the selection.
class TimeAxis : public QObject {
    Q_OBJECT

public:
    static constexpr Duration shortestView = 100us;

    TimeAxis() { advance(Clock::now()); }

    /// For an axis that ends with the present. A live view moves along with it.
    void advance(Instant now);

    /// For one that does not.
    void setRecording(Span span);

    bool isLive() const { return m_isLive; }
    Span bounds() const { return m_bounds; }
    Span view() const { return m_view; }

    /// A view is kept within the bounds, and is live if it reaches the present.
    void setView(Span view);
    void showLast(Duration length) { setView({m_bounds.end - length, m_bounds.end}); }
    void pan(Duration by) { setView({m_view.start + by, m_view.end + by}); }

    /// Multiplies the view's length. `anchor` keeps its place.
    void zoom(double factor, Instant anchor);
    void setLive(bool isLive);

    std::optional<Instant> cursor() const { return m_cursor; }
    const std::optional<DispatchRecord>& markedDispatch() const { return m_marked; }
    void setCursor(std::optional<Instant> time, const std::optional<DispatchRecord>& marked = {});

    std::optional<Span> selection() const { return m_selection; }
    void select(std::optional<Span> span);

    /// Where ticks are counted from: the present while live, a recording's start, or else midnight.
    Instant origin() const;
    QString tickText(Duration sinceOrigin, Duration step) const;

    /// The time of day or the time into a recording, good to `precision`.
    QString textOf(Instant time, Duration precision) const;

signals:
    void viewChanged();
    void cursorChanged();
    void selectionChanged();

private:
    Span confined(Span view) const;

    bool m_isRecording = false;
    bool m_isLive = true;
    Span m_bounds;
    Span m_view{Instant{}, Instant(10s)};
    Instant m_midnight;
    std::optional<Instant> m_cursor;
    std::optional<DispatchRecord> m_marked;
    std::optional<Span> m_selection;
};

} // namespace leash::ui
