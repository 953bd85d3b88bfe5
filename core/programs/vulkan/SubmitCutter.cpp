#include "core/programs/vulkan/SubmitCutter.h"

#include "core/programs/vulkan/LongDispatch.h"

#include <numeric>

namespace leash::layer::vulkan {
namespace {

/// Nothing is gained by cutting what is no longer than this.
constexpr double uncutSlices = 1.5;

/// A dispatch of unknown cost is measured with no more than this part of a slice of other work.
constexpr double besideUnknown = 0.125;

const std::string dispatchedIndirectly = "it is dispatched indirectly, so its size is not known";

void shareOut(const Piece& piece, Duration took, const auto& give)
{
    const auto unknown = std::ranges::count_if(piece.loads, [](const Piece::Load& load) { return !load.estimate; });
    const auto estimated = std::max(piece.expected(), 1ns);
    const auto ofKnown = unknown > 0 ? std::min(piece.expected(), took / 2) : took;
    for (const auto& load : piece.loads) {
        give(load,
             load.estimate ? scaled(ofKnown, toSeconds(*load.estimate) / toSeconds(estimated))
                           : (took - ofKnown) / unknown);
    }
}

} // namespace

Duration Piece::expected() const
{
    return std::accumulate(loads.begin(), loads.end(), 0ns,
                           [](Duration sum, const Load& load) { return sum + load.estimate.value_or(0ns); });
}

bool Piece::isKnown() const
{
    return std::ranges::all_of(loads, [](const Load& load) { return load.estimate.has_value(); });
}

bool Piece::isFamiliar() const
{
    return std::ranges::all_of(loads,
                               [](const Load& load) { return load.price->secondsPerGroup > 0 && load.estimate; });
}

void Piece::countTime(Duration took) const
{
    shareOut(*this, took, [](const Load& load, Duration share) { load.kernel->counts.load()->addTime(share); });
}

void Piece::learn(Duration took) const
{
    const bool areAllEstimated = isKnown();
    shareOut(*this, took, [&](const Load& load, Duration share) {
        if (groups)
            load.kernel->learn(*load.price, groups->ofAll, groups->dispatch->learn(groups->planned, load.groups, took));
        else if (areAllEstimated || !load.estimate)
            load.kernel->learn(*load.price, load.groups, share);
    });
}

SubmitCutter::SubmitCutter(const Recordings& buffers, const std::optional<std::string>& whyWhole,
                           const DeviceInfo& device, const CutOptions& options)
    : m_buffers(buffers)
    , m_whyWhole(whyWhole)
    , m_device(device)
    , m_options(options)
{
}

SubmitCutter::Place SubmitCutter::addUnit(Place place, std::vector<Piece::Load>& loads, Duration slice) const
{
    const auto& buffer = *m_buffers[place.buffer];
    const auto& whyBufferWhole = m_whyWhole ? m_whyWhole : buffer.whyWhole;
    const auto end = whyBufferWhole ? buffer.steps.size() : std::min(place.step + 1, buffer.steps.size());
    for (const auto& step : std::span(buffer.steps).subspan(place.step, end - place.step)) {
        const auto& why = whyBufferWhole ? whyBufferWhole : step.kernel->traits().whyWhole;
        // What an indirect dispatch's shader could do says nothing without its size.
        const auto estimate = step.kernel->estimate(*step.price, step.groupCount(), step.isIndirect ? 0ns : slice / 2);
        loads.push_back({step.kernel, step.price, step.groupCount(), estimate,
                         why                   ? &*why
                             : step.isIndirect ? &dispatchedIndirectly
                                               : nullptr});
    }
    return end < buffer.steps.size() ? Place{place.buffer, end} : Place{place.buffer + 1};
}

bool SubmitCutter::needsGroups(const Piece::Load& load, Duration slice) const
{
    if (load.whyWhole || m_options.finest)
        return !load.whyWhole && load.groups > 1;
    return load.groups > m_device.computeUnits && (!load.estimate || *load.estimate > scaled(slice, uncutSlices));
}

Piece SubmitCutter::next(Duration slice)
{
    Piece piece{.firstBuffer = m_next.buffer};
    auto& loads = piece.loads;
    struct End {
        Place place;
        std::size_t loads = 0;
    };
    // Of the units that fit a slice; of the whole buffers among them; and of what is a little longer.
    std::optional<End> fitting;
    std::optional<End> fittingBuffers;
    End reached{m_next};
    Duration expected{};
    std::size_t unknown = 0;
    // A piece that begins within a buffer ends with it.
    const auto lastBuffer = m_next.step > 0 ? m_next.buffer : m_buffers.size() - 1;

    while (reached.place.buffer <= lastBuffer) {
        const auto place = addUnit(reached.place, loads, slice);
        const auto added = std::span(loads).subspan(reached.loads);
        const bool isLong = added.size() == 1 && ((m_groups && !fitting) || needsGroups(added[0], slice));
        if (isLong && !fitting)
            return nextGroups(std::move(added[0]), slice);
        for (const auto& load : added) {
            expected += load.estimate.value_or(0ns);
            unknown += load.estimate ? 0 : 1;
        }
        const bool mustBeTaken = m_whyWhole || !fitting || added.empty();
        const bool isCompany = reached.loads > 0;
        if (!mustBeTaken
            && (isLong
                || (isCompany
                    && (m_options.finest || unknown > 1
                        || expected > scaled(slice, unknown > 0 ? besideUnknown : uncutSlices)))))
            break;
        reached = {place, loads.size()};
        if (m_whyWhole || !fitting || fitting->loads == 0 || fitting->loads == loads.size() || expected <= slice) {
            fitting = reached;
            fittingBuffers = place.step == 0 ? reached : fittingBuffers;
        }
    }

    const auto end = reached.place.buffer > lastBuffer ? reached : fittingBuffers.value_or(*fitting);
    loads.resize(end.loads);
    piece.endsBuffer = end.place.step == 0;
    piece.wholeBuffers = m_next.step == 0 ? end.place.buffer - m_next.buffer : 0;
    piece.lastStep = m_next.step + loads.size() - 1;
    m_next = end.place;
    return piece;
}

Piece SubmitCutter::nextGroups(Piece::Load load, Duration slice)
{
    if (!m_groups) {
        m_groups = {.dispatch = std::make_shared<LongDispatch>(m_device, load.kernel->traits().groupSize, load.groups,
                                                               load.estimate, slice),
                    .ofAll = load.groups};
    }
    const auto left = m_groups->ofAll - m_groups->first;
    const auto part = m_groups->dispatch->next(m_options.finest ? 1 : left, slice);
    m_groups->planned = part.planned;
    load.groups = part.groups;
    load.estimate = part.estimate;

    const bool endsStep = part.groups == left;
    Piece piece{.firstBuffer = m_next.buffer,
                .lastStep = m_next.step,
                .endsBuffer = endsStep && m_next.step + 1 == m_buffers[m_next.buffer]->steps.size(),
                .groups = m_groups,
                .loads = {std::move(load)}};
    m_groups->first += part.groups;
    if (endsStep) {
        m_groups.reset();
        m_next = piece.endsBuffer ? Place{m_next.buffer + 1} : Place{m_next.buffer, m_next.step + 1};
    }
    return piece;
}

} // namespace leash::layer::vulkan
