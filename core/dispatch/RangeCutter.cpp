#include "core/dispatch/RangeCutter.h"

namespace leash {

RangeCutter::RangeCutter(cl::Kernel twin, cl_uint firstHiddenArgument, const Geometry& geometry,
                         const RangeSizer::Limits& limits)
    : m_twin(std::move(twin))
    , m_firstGroupArgument(firstHiddenArgument + 2)
    , m_geometry(geometry)
    , m_whole(wholeLaunchOf(m_twin, geometry))
    , m_sizer(limits)
    , m_sent(geometry.groupCount())
{
    m_twin.setArg(firstHiddenArgument, toVector(geometry.groups()));
    m_twin.setArg(firstHiddenArgument + 1, toVector(geometry.offset));
}

std::optional<Duration> RangeCutter::peek() const
{
    if (!m_isMeasured && !m_inFlight.empty())
        return std::nullopt;
    return m_sizer.expected(volumeOf(nextBox().size));
}

Cutter::Events RangeCutter::send(const cl::CommandQueue& queue)
{
    const auto [first, size] = nextBox();
    const auto& local = m_geometry.local;
    const Size3 global{size[0] * local[0], size[1] * local[1], size[2] * local[2]};

    cl::Event event;
    m_twin.setArg(m_firstGroupArgument, toVector(first));
    queue.enqueueNDRangeKernel(m_twin, cl::NullRange, toRange(m_geometry.dimensions, global),
                               toRange(m_geometry.dimensions, local), nullptr, &event);
    m_inFlight.push_back({m_sent, m_sizer.groups(), volumeOf(size)});
    m_sent += volumeOf(size);
    return {event, event};
}

Piece RangeCutter::piece() const
{
    auto piece = m_whole;
    piece.firstGroup = m_inFlight.front().first;
    piece.groups = m_inFlight.front().sent;
    return piece;
}

void RangeCutter::learn(Duration took)
{
    m_sizer.learn(m_inFlight.front().planned, m_inFlight.front().sent, took);
    m_inFlight.pop_front();
    m_isMeasured = true;
}

double RangeCutter::progress() const
{
    auto done = m_sent;
    for (const auto& flight : m_inFlight)
        done -= std::min(done, flight.sent);
    return static_cast<double>(done) / static_cast<double>(m_geometry.groupCount());
}

} // namespace leash
