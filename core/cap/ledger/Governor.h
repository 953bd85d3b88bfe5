#pragma once

#include "core/cap/ledger/BusyTime.h"
#include "core/cap/ledger/Cap.h"

namespace leash {

/// The slice that `auto` uses in place of `slice` while it yields.
constexpr Duration briefSliceOf(Duration slice)
{
    return std::min(slice, std::clamp<Duration>(slice / 4, 500us, 2500us));
}

/// Decides for one device whether others want it, and how far the jobs under `auto` get out of their way.
///
/// Others work in spells, such as frames. A dispatch that had to wait has run into one, so the best time to be idle is
/// straight after it: the governor learns how long a spell lasts and stands aside for that long. A pause that is too
/// long never shows itself, so it wears down until a dispatch runs into the end of a spell again.
class Governor {
public:
    /// Every dispatch under `auto`, before what it lost.
    void noteDispatch(Instant sent, Usage usage, Duration brief, Cap floor);

    /// A dispatch lost this much time to somebody else. `brief` is its job's brief slice.
    void noteLoss(Instant now, Duration lost, Duration brief, Cap floor);

    /// A dispatch was held up by this much, which may be its own job's doing.
    void noteSuspicion(Instant now, Duration lost, Duration brief);

    /// The part of the device that other programs use, from 0 to 1, about ten times a second.
    void noteOthers(Instant now, double fraction);

    bool isYielding(Instant now) const { return now < m_yieldsUntil; }

    /// Whether dispatches should go one at a time, which lets others in between them and shows it plainly if they come.
    bool isWatchful(Instant now) const { return isYielding(now) || now < m_watchesUntil || m_longDispatch > 0ns; }

    /// Whether the next dispatch is the first after a pause, and so may find that the spell has not ended.
    bool isReturning() const { return m_dispatchesSinceLoss == 0; }

    /// Whether even brief dispatches without pauses would leave the jobs under their floor.
    bool isStarved() const;

    Instant asideUntil() const { return m_asideUntil; }
    Cap cap(Instant now, Cap floor) const;

private:
    void press(Instant now);
    Duration learnPause(Instant now, Duration lost, Duration brief);
    void reviseCap();

    Instant m_yieldsUntil;
    Instant m_watchesUntil;
    Instant m_asideUntil;
    Instant m_lastEnd;
    Duration m_longDispatch{}; // the last one, if others may have come and gone while it ran
    double m_lost = 0;         // of the time in which we wanted the device
    double m_suspected = 0;    // likewise
    double m_given = 0;        // of all time: what was lost, and the pauses
    double m_others = 0;       // as the driver counts it
    Instant m_othersNoted;
    double m_capPercent = 100;
    Duration m_overFloor{}; // device time that we have had beyond the floor

    Span m_spell; // from our first loss in it to our latest
    unsigned m_lossesInSpell = 0;
    unsigned m_dispatchesSinceLoss = 0;
    Span m_earlierSpell; // the last one before that to outlast its pause
    Duration m_pause{};
    Instant m_pauseLearnt;
};

} // namespace leash
