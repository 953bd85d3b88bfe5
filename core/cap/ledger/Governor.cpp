#include "core/cap/ledger/Governor.h"

#include <cmath>
#include <utility>

namespace leash {
namespace {

/// It takes more to begin yielding than to go on, and an idle desktop's compositor stays under both.
struct Thresholds {
    double toBegin;
    double toGoOn;
};
constexpr Thresholds lostThresholds{0.07, 0.04};
constexpr Thresholds othersThresholds{0.12, 0.08};

/// More than this is not remembered, so that it is soon over when the others have gone.
constexpr double mostLost = 0.1;

constexpr unsigned lossesByChance = 3;

/// A card that preempts hides what others do during a dispatch of over this many brief slices. Only the wait before it
/// tells anything, which is a spot check.
constexpr int briefSlicesInLongDispatch = 16;
constexpr int spotChecksToRecover = 20;

/// Nor can such dispatches get out of anybody's way, so others are taken to need this much of the device.
constexpr double assumedLoad = 0.25;

constexpr Duration lossMemory = 150ms;
constexpr Duration givenMemory = 400ms;
constexpr Duration yieldsFor = 1s; // after the last sign of pressure
constexpr Duration watchesFor = 300ms;
constexpr Duration othersLifetime = 1s;

/// Others get this much more than they use, since work that waits for nothing needs room to spare.
constexpr double headroom = 1.3;
constexpr double capStep = 5;

/// A pause wears away in this time, slowly at first. That is less than `yieldsFor`, so others who are still there are
/// met again before the jobs stop yielding.
constexpr Duration pauseLifetime = 800ms;
constexpr Duration longestPause = 100ms;
constexpr Duration mostOverFloor = 20ms;

/// A gap between two dispatches that is longer than this is the job's own idleness.
constexpr Duration hostTurnaround = 250us;

double kept(Duration elapsed, Duration memory)
{
    return std::exp(-toSeconds(elapsed) / toSeconds(memory));
}

/// One stall, however long, is not pressure.
double weightOf(Duration lost, Duration brief)
{
    return toSeconds(std::min(lost, 8 * brief)) / toSeconds(std::max(lossMemory, 120 * brief));
}

} // namespace

void Governor::noteDispatch(Instant sent, Usage usage, Duration brief, Cap floor)
{
    const auto elapsed = std::max(usage.window.end - m_lastEnd, 0ns);
    const auto idle = std::clamp(sent - std::max(m_lastEnd, m_asideUntil) - hostTurnaround, 0ns, elapsed);
    m_lastEnd += elapsed;
    ++m_dispatchesSinceLoss;
    m_longDispatch = usage.busy > briefSlicesInLongDispatch * brief ? usage.busy : 0ns;

    // A job under a low cap runs into others less often, and should notice them all the same.
    const auto watched = m_longDispatch > 0ns ? briefSlicesInLongDispatch * brief / 2 : elapsed - idle + idle / 8;
    m_lost *= kept(watched, lossMemory);
    m_suspected *= kept(watched, lossMemory);
    m_given *= kept(elapsed, givenMemory);
    m_overFloor =
        std::clamp(m_overFloor + usage.busy - scaled(elapsed - idle, floor.fraction()), -mostOverFloor, mostOverFloor);
    reviseCap();
}

void Governor::noteLoss(Instant now, Duration lost, Duration brief, Cap floor)
{
    // Changing over to another process and back takes a while, however little that one does.
    auto theirs = lost - brief / 2;
    if (theirs <= 0ns)
        return;
    const auto sinceLoss = now - m_spell.end;
    const bool goesOn =
        std::exchange(m_dispatchesSinceLoss, 0) <= 2 && sinceLoss < 2 * longestPause && m_longDispatch == 0ns;
    if (!goesOn && m_lossesInSpell > 1)
        m_earlierSpell = m_spell;
    m_spell = {goesOn ? m_spell.start : now, now};
    m_lossesInSpell = goesOn ? m_lossesInSpell + 1 : 1;
    // Somebody who gets in after every dispatch has been waiting all through each, however little they then do.
    if (m_lossesInSpell > lossesByChance)
        theirs = std::max(theirs, sinceLoss);

    m_lost = std::min(m_lost + weightOf(theirs, brief), mostLost);
    if (m_lost >= (isYielding(now) ? lostThresholds.toGoOn : lostThresholds.toBegin))
        press(now);
    if (!isYielding(now))
        return;

    const auto affordable = std::max(scaled(m_overFloor, 1 / floor.fraction()), 0ns);
    const auto pause = std::min({learnPause(now, lost, brief), affordable, longestPause});
    m_given += toSeconds(lost + pause) / toSeconds(givenMemory);
    m_asideUntil = std::max(m_asideUntil, now + pause);
}

Duration Governor::learnPause(Instant now, Duration lost, Duration brief)
{
    if (m_lossesInSpell == 1) {
        const double wear = toSeconds(now - m_pauseLearnt) / toSeconds(pauseLifetime);
        return std::max(scaled(m_pause, 1 - std::min(wear * wear, 1.0)), brief / 2);
    }
    if (m_spell.length() > 4 * brief)
        press(now);
    // One slow frame is no reason to stand aside for longer in all of them.
    if (now - m_earlierSpell.end < yieldsFor) {
        m_pause = std::min({m_spell.length(), m_earlierSpell.length(), 16 * brief});
        m_pauseLearnt = now;
    }
    return std::max(lost, m_spell.length() / 4);
}

void Governor::noteSuspicion(Instant now, Duration lost, Duration brief)
{
    m_suspected = std::min(m_suspected + weightOf(lost, brief), mostLost);
    if (m_suspected >= lostThresholds.toGoOn)
        m_watchesUntil = now + watchesFor;
}

void Governor::noteOthers(Instant now, double fraction)
{
    m_others = std::lerp(now - m_othersNoted < othersLifetime ? m_others : 0, fraction, 0.5);
    m_othersNoted = now;
    if (m_others >= (isYielding(now) ? othersThresholds.toGoOn : othersThresholds.toBegin))
        press(now);
    reviseCap();
}

void Governor::press(Instant now)
{
    if (!isYielding(now)) {
        m_given = 2 * m_lost;
        m_capPercent = 100;
        m_spell.start = now;
        m_pause = 0ns;
    }
    m_yieldsUntil = std::max(m_yieldsUntil, now + std::max(yieldsFor, spotChecksToRecover * m_longDispatch));
}

void Governor::reviseCap()
{
    const double others = m_lastEnd - m_othersNoted < othersLifetime ? m_others
        : m_longDispatch > 0ns                                       ? assumedLoad
                                                                     : 0;
    const double wanted = 100 * (1 - std::max(m_given, headroom * others));
    // In steps, and only for more than a step, so that the cap does not flicker.
    if (std::abs(wanted - m_capPercent) > 1.5 * capStep)
        m_capPercent = capStep * std::ceil(wanted / capStep);
}

bool Governor::isStarved() const
{
    return m_overFloor < -mostOverFloor / 2;
}

Cap Governor::cap(Instant now, Cap floor) const
{
    return isYielding(now) ? std::max(Cap::nearest(m_capPercent), floor) : Cap::off();
}

} // namespace leash
