#include "core/dispatch/ResumableCutter.h"

namespace leash {
namespace {

enum HiddenArgument : cl_uint { Groups, Offset, Control, State, Round, FirstTariff };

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
    : m_queue(device.queue)
    , m_twin(std::move(twin))
    , m_setup(std::move(setup))
    , m_whole(wholeLaunchOf(m_twin, m_setup.geometry))
    , m_sizer(m_setup.limits, classWeightsOf(m_setup.loops))
    , m_control(zeroedBuffer(device, pool::controlBytes(m_setup.limits.capacity)))
    , m_state(zeroedBuffer(device, m_setup.stateBytesPerSlot * m_setup.limits.capacity))
    , m_pinned(device.context, CL_MEM_ALLOC_HOST_PTR, talliesOnHost * sizeof(pool::Tally))
    , m_tallies(static_cast<pool::Tally*>(m_queue.enqueueMapBuffer(m_pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                                                   talliesOnHost * sizeof(pool::Tally))))
{
    const auto first = m_setup.firstHiddenArgument;
    m_twin.setArg(first + Groups, toVector(m_setup.geometry.groups()));
    m_twin.setArg(first + Offset, toVector(m_setup.geometry.offset));
    m_twin.setArg(first + Control, m_control);
    m_twin.setArg(first + State, m_state);
    auto next = first + FirstTariff + static_cast<cl_uint>(classWeightsOf(m_setup.loops).size());
    for (const auto bytes : m_setup.localArgumentBytes)
        m_twin.setArg(next++, static_cast<cl_uint>(bytes));
}

ResumableCutter::~ResumableCutter()
{
    // This can fail only once the device has, and that has been reported.
    clEnqueueUnmapMemObject(m_queue(), m_pinned(), m_tallies, 0, nullptr, nullptr);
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
    auto size = m_sizer.sizeFor(static_cast<std::uint32_t>(std::min<std::uint64_t>(load, groupsLeft())));
    size.width = width;
    if (m_setup.finest)
        std::ranges::fill(size.iterations, 1);
    return size;
}

Cutter::Events ResumableCutter::send(const cl::CommandQueue& queue)
{
    // Rounds pick one of two banks and one of three tallies, so they wrap at a multiple of six.
    m_round = m_round % (UINT32_MAX / 12 * 12) + 1;
    const auto size = nextSize();
    const auto first = m_setup.firstHiddenArgument;
    m_twin.setArg(first + Round, pool::Round{m_round, size.width, m_setup.limits.capacity, m_dispatchesSent == 0});
    for (cl_uint loopClass = 0; loopClass < size.iterations.size(); ++loopClass)
        m_twin.setArg(first + FirstTariff + loopClass, tariffFor(size.iterations[loopClass]));

    const auto& geometry = m_setup.geometry;
    const auto& local = geometry.local;
    Events events;
    queue.enqueueNDRangeKernel(m_twin, cl::NullRange,
                               toRange(geometry.dimensions, {size.load * local[0], local[1], local[2]}),
                               toRange(geometry.dimensions, local), nullptr, &events.kernel);
    queue.enqueueReadBuffer(m_control, CL_FALSE, pool::tallyOffset(m_round), sizeof(pool::Tally),
                            &m_tallies[m_round % talliesOnHost], nullptr, &events.last);
    m_inFlight.push_back({m_round, m_launch, size});
    ++m_dispatchesSent;
    return events;
}

Piece ResumableCutter::piece() const
{
    const auto& tally = m_tallies[m_inFlight.front().round % talliesOnHost];
    auto piece = m_whole;
    piece.firstGroup = tally.started - tally.active;
    piece.groups = tally.active;
    return piece;
}

void ResumableCutter::learn(Duration took)
{
    const auto flight = std::move(m_inFlight.front());
    m_inFlight.pop_front();
    if (flight.launch != m_launch || m_isFinished)
        return;

    m_tally = m_tallies[flight.round % talliesOnHost];
    ++m_dispatchesLearnt;
    if (!m_setup.finest)
        m_sizer.learn(flight.size, m_tally, took);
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

std::vector<SourceLine> ResumableCutter::position() const
{
    return m_tally.suspended > 0 && m_tally.dryLoop < m_setup.loops.size() ? m_setup.loops[m_tally.dryLoop].nest
                                                                           : std::vector<SourceLine>{};
}

} // namespace leash
