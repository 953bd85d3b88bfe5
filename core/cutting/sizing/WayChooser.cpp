#include "core/cutting/sizing/WayChooser.h"

#include "core/cutting/sizing/Growth.h"

namespace leash {
namespace {

/// A dispatch may be this long where cutting it would cost too much.
constexpr double bearableSlices = 3;

/// Nothing is gained by cutting a launch of this length.
constexpr double usualSlices = 1.25;

/// However brief a kernel has been, no dispatch's worst case is longer than this.
constexpr double exposedSlices = 8;

/// A bearable launch is cut once it has come this often, which makes a twin worth building.
constexpr std::uint64_t launchesInHabit = 8;

Duration timesRatio(Duration time, double ratio)
{
    return fromSeconds(std::min(toSeconds(time) * ratio, toSeconds(Forecast::unbounded)));
}

/// A resumable twin keeps a GPU full where a range of a few waves does not, but it takes a while to build and set up.
bool losesLittleByRange(const Forecast& launch, Duration slice)
{
    constexpr double smallShare = 0.125;
    constexpr Duration worthATwin = 40ms;
    const double share = launch.bound.value().tail / slice;
    return share <= smallShare || timesRatio(launch.worstCase(), share) <= worthATwin;
}

} // namespace

WayChooser::WayChooser(const Analysis& analysis, const CutOptions& options, Duration slice,
                       const KernelProfile& profile)
    : m_needed(analysis.neededProtection())
    , m_waitsForOtherGroups(analysis.waitsForOtherGroups.has_value())
    , m_isFinest(options.finest)
    , m_mayTrust(!options.strict)
    , m_slice(slice)
    , m_trust(slice, m_mayTrust ? profile.credit : 0)
    , m_ratios{profile.speedRatio.value_or(1), profile.speedRatio.value_or(1)}
    , m_isMeasured(profile.speedRatio.has_value())
{
}

Way WayChooser::choose(const Forecast& launch, Duration slice) const
{
    if (m_isFinest)
        return {m_needed};
    const std::scoped_lock lock(m_mutex);
    const auto cautiously = [&](Duration worstCase) { return timesRatio(worstCase, std::max(ratio(), 1.0)); };
    const auto expected = timesRatio(launch.worstCase(), ratio());
    const bool isConfined = cautiously(launch.worstCase()) <= slices(exposedSlices, m_slice);

    Way way{.cut = m_needed,
            .isBearableUncut = isConfined && expected <= slices(bearableSlices, m_slice),
            .groups = groupsFor(launch, slice)};
    if (isConfined && fitsUncut(launch, expected, slice))
        way.cut = Protection::Whole;
    else if (cautiously(launch.worstCaseOfWave()) <= slices(bearableSlices, slice) && losesLittleByRange(launch, slice))
        way.cut = Protection::Range;
    return way.cut == Protection::Resumable && m_trust.covers(launch) ? onTrust(launch, slice) : way;
}

bool WayChooser::fitsUncut(const Forecast& launch, Duration expected, Duration slice) const
{
    // The parts of a single wave would each take as long as all of it.
    const bool isWorthCutting = m_launches >= launchesInHabit && launch.groups > launch.wave;
    return expected <= slices(isWorthCutting ? usualSlices : bearableSlices, slice);
}

Way::Groups WayChooser::groupsFor(const Forecast& launch, Duration slice) const
{
    if (!launch.bound)
        return {};
    const auto most = launch.groupsWithin(slices(exposedSlices, m_slice));
    if (launch.worstCaseOfWave() > slices(bearableSlices, m_slice))
        return {.most = most};
    // The forecast errs on the slow side.
    const auto aim = m_isMeasured ? timesRatio(slice, 1 / ratio()) : slices(1.5, slice);
    const auto first = std::min(launch.groupsWithin(aim), most);
    return {first, most, m_isMeasured ? timesRatio(launch.worstCaseOf(first), ratio()) : 0ns};
}

Way WayChooser::onTrust(const Forecast& launch, Duration slice) const
{
    const auto expected = m_trust.expectedOf(launch);
    if (expected <= slices(usualSlices, slice) || (launch.groups <= launch.wave && fitsUncut(launch, expected, slice)))
        return {.isTrusted = true};
    // Groups that wait for each other must all be sent together. And while `auto` has shortened the slice, speed is not
    // worth a wave that outlasts it.
    if (m_waitsForOtherGroups || (slice < m_slice && launch.perWave(expected) > slices(usualSlices, slice)))
        return {m_needed};
    const double share = toSeconds(slice) / toSeconds(expected);
    const auto first = static_cast<std::uint64_t>(static_cast<double>(launch.groups) * share) + 1;
    return {.cut = Protection::Range,
            .isTrusted = true,
            .groups = {first, first * static_cast<std::uint64_t>(exposedSlices), slice}};
}

void WayChooser::noteSlowdown(double slowdown)
{
    const std::scoped_lock lock(m_mutex);
    m_trust.noteSlowdown(slowdown);
}

void WayChooser::learn(const Forecast& launch, const Way& way, Duration took, Duration longestDispatch)
{
    const std::scoped_lock lock(m_mutex);
    if (way.isTrusted)
        m_trust.noteTrusted(launch, took, longestDispatch);
    else if (way.cut == Protection::Resumable && m_mayTrust)
        m_trust.noteCut(launch, took);

    // Much of a tiny launch's time is not its work, and much of a twin's may not be the kernel's.
    const bool isTiny = took < m_slice / 2;
    const auto size = launch.worstCase();
    const double measured = std::max(toSeconds(took), 1e-6) / toSeconds(size);
    const bool mayBeTwinsDoing = way.cut == Protection::Resumable && measured > ratio();
    if (size < Forecast::unbounded && !mayBeTwinsDoing && !(isTiny && size < m_measuredSize / 2)) {
        m_ratios = {m_ratios.back(), isTiny ? std::min(measured, 1.0) : measured};
        m_measuredSize = size;
        m_isMeasured = true;
    }
    m_last = took;
    ++m_launches;
}

void WayChooser::revise(KernelProfile& profile) const
{
    const std::scoped_lock lock(m_mutex);
    profile.speedRatio = m_isMeasured ? std::optional(ratio()) : std::nullopt;
    profile.credit = m_trust.credit();
}

} // namespace leash
