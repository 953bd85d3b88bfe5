#include "core/cutting/dispatch/ResumableCutter.h"

#include "core/base/Error.h"

namespace leash {
namespace {

enum HiddenArgument : cl_uint { Groups, Offset, Control, State, Round, Taper, FirstTariff };

std::vector<double> classWeightsOf(const std::vector<CutLoop>& loops)
{
    std::vector<double> weights(std::min<std::size_t>(loops.size(), pool::loopClasses));
    for (std::size_t loop = 0; loop < loops.size(); ++loop)
        weights[loop % pool::loopClasses] = std::max(weights[loop % pool::loopClasses], loops[loop].weight);
    return weights;
}

cl::Buffer zeroedBuffer(const Device& device, std::size_t bytes)
{
    cl::Buffer buffer(device.context, CL_MEM_READ_WRITE, bytes);
    device.queue.enqueueFillBuffer(buffer, cl_uint{0}, 0, bytes);
    return buffer;
}

} // namespace

ResumableCutter::ResumableCutter(const Device& device, cl::Kernel twin, Setup setup)
    : m_twin(std::move(twin))
    , m_setup(std::move(setup))
    , m_sizer(m_setup.limits, classWeightsOf(m_setup.loops))
    , m_control(zeroedBuffer(device, pool::controlBytes(m_setup.limits.capacity)))
    , m_state(zeroedBuffer(device, m_setup.stateBytesPerSlot * m_setup.limits.capacity))
    , m_tallies(static_cast<pool::Tally*>(device.pinned->page()))
{
    if (m_setup.memory)
        m_sizer.recall(*m_setup.memory);
    setShape();
    const auto first = m_setup.firstHiddenArgument;
    m_twin.setArg(first + Control, m_control);
    m_twin.setArg(first + State, m_state);
    auto next = first + FirstTariff + static_cast<cl_uint>(classWeightsOf(m_setup.loops).size());
    for (const auto bytes : m_setup.localArgumentBytes)
        m_twin.setArg(next++, static_cast<cl_uint>(bytes));
}

void ResumableCutter::setShape()
{
    m_whole = wholeLaunchOf(m_twin, m_setup.geometry);
    m_twin.setArg(m_setup.firstHiddenArgument + Groups, toVector(m_setup.geometry.groups()));
    m_twin.setArg(m_setup.firstHiddenArgument + Offset, toVector(m_setup.geometry.offset));
}

bool ResumableCutter::reshape(const Geometry& geometry)
{
    // If it has a slot for every group, it was sized by the launch, and a larger one would do better with more.
    const auto& before = m_setup.geometry;
    const auto capacity = m_setup.limits.capacity;
    if (geometry.dimensions != before.dimensions || geometry.local != before.local
        || (geometry.groupCount() > capacity && before.groupCount() <= capacity))
        return false;
    m_setup.geometry = geometry;
    setShape();
    return true;
}

void ResumableCutter::open()
{
    ++m_launch;
    m_tally = {};
    m_isFinished = false;
    m_dispatchesSent = m_dispatchesLearnt = 0;
}

std::optional<Duration> ResumableCutter::peek() const
{
    // A dispatch sent after the launch has finished does no harm, but it is of no use either.
    const bool mayHaveFinished = m_dispatchesSent == m_dispatchesNeeded && m_dispatchesLearnt < m_dispatchesSent;
    return mayHaveFinished ? std::nullopt : std::optional(m_sizer.expected());
}

FuelSizer::Size ResumableCutter::nextSize() const
{
    // At its finest, each dispatch lets one more group in, so that neighbours stop in different places.
    const auto staggered = std::min<std::uint64_t>(m_setup.limits.fewest + m_dispatchesSent, m_setup.limits.capacity);
    const auto width = m_setup.finest ? static_cast<std::uint32_t>(staggered) : m_sizer.width();

    auto load = std::max(width, m_tally.suspended);
    for (const auto& flight : m_inFlight)
        load = std::max(load, flight.launch == m_launch ? flight.size.width : 0);
    load = static_cast<std::uint32_t>(std::min<std::uint64_t>(load, groupsLeft()));
    // Every round is a full one.
    const auto capacity = m_setup.limits.capacity;
    const auto inRounds = [&](std::uint32_t groups) {
        return groups > capacity ? (groups + capacity / 2) / capacity * capacity : groups;
    };
    auto size = m_sizer.sizeFor(inRounds(load));
    size.width = inRounds(width);
    if (m_setup.finest)
        std::ranges::fill(size.iterations, 1);
    return size;
}

Cutter::Events ResumableCutter::send(const cl::CommandQueue& queue)
{
    const auto size = nextSize();
    const auto first = m_setup.firstHiddenArgument;
    for (cl_uint loopClass = 0; loopClass < size.iterations.size(); ++loopClass)
        m_twin.setArg(first + FirstTariff + loopClass, tariffFor(size.iterations[loopClass]));

    // A group that finishes leaves its slot to one of the next round, so a dispatch can have more groups than slots.
    const auto capacity = m_setup.limits.capacity;
    const auto rounds = (size.load + capacity - 1) / capacity;
    m_twin.setArg(first + Taper, m_setup.finest ? 0 : m_setup.limits.taperFor(std::min(size.load, capacity)));
    const auto& geometry = m_setup.geometry;
    const auto& local = geometry.local;
    Events events;
    for (std::uint32_t round = 0; round < rounds; ++round) {
        // Rounds pick one of two banks and one of three tallies, so they wrap at a multiple of six.
        m_round = m_round % (UINT32_MAX / 12 * 12) + 1;
        m_twin.setArg(
            first + Round,
            pool::Round{m_round, std::min(size.width, capacity), capacity, m_dispatchesSent == 0 && round == 0});
        queue.enqueueNDRangeKernel(
            m_twin, cl::NullRange,
            toRange(geometry.dimensions, {std::min(size.load, capacity) * local[0], local[1], local[2]}),
            toRange(geometry.dimensions, local), nullptr, round == 0 || round + 1 == rounds ? &events.kernel : nullptr);
        if (round == 0)
            events.first = cl::Event(events.kernel);
    }
    const auto tally = m_nextTally++ % talliesOnHost;
    queue.enqueueReadBuffer(m_control, CL_FALSE, pool::tallyOffset(m_round), sizeof(pool::Tally), &m_tallies[tally],
                            nullptr, &events.last);
    m_inFlight.push_back({rounds, m_round, tally, m_launch, size});
    ++m_dispatchesSent;
    return events;
}

LaunchPiece ResumableCutter::piece() const
{
    const auto& tally = m_tallies[m_inFlight.front().tally];
    auto piece = m_whole;
    piece.groups = m_inFlight.front().rounds == 1 ? tally.active : tally.started - m_tally.started + m_tally.suspended;
    piece.groups = std::min(piece.groups, tally.started);
    piece.firstGroup = tally.started - piece.groups;
    return piece;
}

void ResumableCutter::learn(Duration took)
{
    const auto flight = std::move(m_inFlight.front());
    m_inFlight.pop_front();
    if (flight.launch != m_launch || m_isFinished)
        return;

    m_tally = m_tallies[flight.tally];
    // A twin writes this before any of the user's code runs.
    if (m_tally.round != flight.lastRound) {
        throw Error(ExitStatus::RunFailed,
                    "the device reported a dispatch as done without running it; the fault lies with the device or its "
                    "driver, not with the kernel. `gpuleash doctor` may say more");
    }
    ++m_dispatchesLearnt;
    // The last round stands for all of them, unless the launch was running out of groups.
    auto all = m_tally;
    for (auto* count : {&all.active, &all.suspended, &all.drySamples})
        *count *= flight.rounds;
    if (!m_setup.finest && (flight.rounds == 1 || m_tally.active == m_setup.limits.capacity))
        m_sizer.learn(flight.size, all, took);
    m_isFinished = groupsLeft() == 0;
    if (m_isFinished)
        m_dispatchesNeeded = m_dispatchesLearnt;
}

double ResumableCutter::progress() const
{
    const auto finished = static_cast<double>(m_tally.started - m_tally.suspended);
    const double eachSuspended =
        static_cast<double>(m_tally.progress) / pool::progressUnit / std::max(m_tally.sampledGroups(), 1U);
    return (finished + eachSuspended * m_tally.suspended) / static_cast<double>(m_setup.geometry.groupCount());
}

std::optional<FuelSizer::Memory> ResumableCutter::memory() const
{
    return m_setup.finest ? std::nullopt : std::optional(m_sizer.memory());
}

std::vector<SourceLine> ResumableCutter::position() const
{
    return m_tally.suspended > 0 && m_tally.dryLoop < m_setup.loops.size() ? m_setup.loops[m_tally.dryLoop].nest
                                                                           : std::vector<SourceLine>{};
}

} // namespace leash
