#include "core/cutting/dispatch/RangeCutter.h"

namespace leash {

RangeCutter::RangeCutter(cl::Kernel kernel, std::optional<cl_uint> firstHiddenArgument, const Geometry& geometry,
                         const RangeSizer::Limits& limits)
    : m_kernel(std::move(kernel))
    , m_firstHiddenArgument(firstHiddenArgument)
    , m_geometry(geometry)
    , m_whole(wholeLaunchOf(m_kernel, geometry))
    , m_sizer(limits)
    , m_sent(geometry.groupCount())
{
    if (firstHiddenArgument) {
        m_kernel.setArg(*firstHiddenArgument, toVector(geometry.groups()));
        m_kernel.setArg(*firstHiddenArgument + 1, toVector(geometry.offset));
    }
}

Box RangeCutter::nextBox() const
{
    // A little more than was planned is better than a box that is cut short at a row, or a remnant.
    const auto planned = m_sizer.groups();
    return leash::nextBox(m_geometry.groups(), m_sent,
                          m_geometry.groupCount() - m_sent <= planned + planned / 4 || planned >= m_geometry.groups()[0]
                              ? planned + std::min(planned / 4, m_geometry.groups()[0] / 2)
                              : planned);
}

std::optional<Duration> RangeCutter::peek() const
{
    if (!m_sizer.isMeasured() && !m_inFlight.empty())
        return std::nullopt;
    return m_sizer.expected(volumeOf(nextBox().size));
}

Cutter::Events RangeCutter::send(const cl::CommandQueue& queue)
{
    const auto [first, size] = nextBox();
    Size3 global{};
    Size3 offset{};
    for (std::size_t d = 0; d < global.size(); ++d) {
        global.at(d) = size.at(d) * m_geometry.local.at(d);
        offset.at(d) = m_geometry.offset.at(d) + first.at(d) * m_geometry.local.at(d);
    }
    if (m_firstHiddenArgument)
        m_kernel.setArg(*m_firstHiddenArgument + 2, toVector(first));

    const auto range = [&](const Size3& sizes) { return toRange(m_geometry.dimensions, sizes); };
    cl::Event event;
    queue.enqueueNDRangeKernel(m_kernel, m_firstHiddenArgument ? cl::NullRange : range(offset), range(global),
                               range(m_geometry.local), nullptr, &event);
    m_inFlight.push_back({m_sent, m_sizer.groups(), volumeOf(size)});
    m_sent += volumeOf(size);
    return {event, event, event};
}

LaunchPiece RangeCutter::piece() const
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
}

double RangeCutter::progress() const
{
    auto done = m_sent;
    for (const auto& flight : m_inFlight)
        done -= std::min(done, flight.sent);
    return static_cast<double>(done) / static_cast<double>(m_geometry.groupCount());
}

} // namespace leash
