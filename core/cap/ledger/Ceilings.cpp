#include "core/cap/ledger/Ceilings.h"

#include <cmath>

namespace leash {
namespace {

/// Cards report their power as a mean over up to a second, so a loop that answers any sooner overshoots.
constexpr Duration powerResponse = 1s;

/// Heat comes over tens of seconds, so the cap also answers to how fast the temperature moves: it starts to fall when
/// the ceiling is some seconds away.
constexpr double gainPerDegree = 0.08;
constexpr double gainPerDegreeSecond = 0.012;

/// Sensors count whole degrees.
constexpr Duration temperatureMemory = 1s;
constexpr Duration longestStep = 300ms;

} // namespace

Ceilings::Ceilings(CapInForce start)
    : m_forTemperature(start.reason == CapReason::Temperature ? start.cap.percent() : 100)
    , m_forPower(start.reason == CapReason::Power ? start.cap.percent() : 100)
{
}

CapInForce Ceilings::update(Instant now, const Readings& readings, const CapLimits& limits, Cap most)
{
    const double seconds = toSeconds(std::min(now - m_updated.value_or(now), longestStep));
    m_updated = now;
    m_forPower = std::min(m_forPower, most.percent());
    m_forTemperature = std::min(m_forTemperature, most.percent());

    if (limits.powerW && readings.powerW > 0)
        m_forPower *= std::pow(*limits.powerW / *readings.powerW, seconds / toSeconds(powerResponse));
    if (limits.temperatureC && readings.temperatureC) {
        const double before = m_temperatureC.value_or(*readings.temperatureC);
        m_temperatureC = std::lerp(before, *readings.temperatureC, seconds / toSeconds(temperatureMemory));
        m_forTemperature *= std::exp(gainPerDegree * (before - *m_temperatureC)
                                     + gainPerDegreeSecond * seconds * (*limits.temperatureC - *m_temperatureC));
    }

    const auto bounded = [&](const std::optional<double>& ceiling, double percent) {
        percent = std::max(percent, limits.floor.percent());
        return ceiling && percent < most.percent() ? percent : 100;
    };
    m_forPower = bounded(limits.powerW, m_forPower);
    m_forTemperature = bounded(limits.temperatureC, m_forTemperature);
    const double percent = std::min(m_forPower, m_forTemperature);
    if (percent >= most.percent())
        return {};
    return {Cap::nearest(std::round(10 * percent) / 10),
            m_forPower < m_forTemperature ? CapReason::Power : CapReason::Temperature};
}

} // namespace leash
