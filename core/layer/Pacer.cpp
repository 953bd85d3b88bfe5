#include "core/layer/Pacer.h"

#include "core/dispatch/Dispatcher.h"

#include <cmath>
#include <ranges>

namespace leash::layer {
namespace {

/// Each launch takes memory in the driver for as long as its batch is held back.
constexpr std::uint32_t mostLaunches = 1024;

/// Sleeping takes longer than this to wake from.
constexpr Duration worthYielding = 100us;

} // namespace

Pacer::Pacer(Throttle& throttle)
    : m_throttle(throttle)
{
}

std::optional<Pacer::Place> Pacer::join(cl_command_queue queue, const Quote& quote)
{
    const std::scoped_lock lock(m_mutex);
    for (const auto& batch : std::views::reverse(m_batches)) {
        if (batch->queue != queue || batch->state != Batch::State::Open)
            continue;
        if (quote.isShort && !(batch->ticket && isHeld()))
            return placeIn(batch, quote, true);
        batch->state = Batch::State::Closed;
    }
    return std::nullopt;
}

Pacer::Place Pacer::begin(cl_command_queue queue, const Quote& quote, bool mayBeJoined, std::string_view kernel)
{
    // Timing a batch costs as much as several tiny launches, which are also charged for more than they take.
    constexpr Duration tiny = 20us;
    const auto slice = m_throttle.slice();
    const auto size = scaled(slice, quote.expected < tiny ? 2 : 0.5);
    const auto reserved =
        quote.wantsTiming ? quote.expected : std::clamp(size, quote.expected, mostLaunches * quote.expected);
    const auto batch = std::make_shared<Batch>(Batch{queue, quote.isShort, reserved, slice, {.launches = 0}});
    batch->piece.kernel = kernel;
    batch->piece.groups = batch->piece.launchGroups = quote.extent ? std::llround(quote.extent->groups) : 0;
    const std::scoped_lock lock(m_mutex);
    return placeIn(m_batches.emplace_back(batch), quote, mayBeJoined);
}

Pacer::Place Pacer::placeIn(const std::shared_ptr<Batch>& batch, const Quote& quote, bool mayBeJoined) const
{
    ++batch->piece.launches;
    const bool isFull = batch->untimed + 2 * quote.expected > batch->reserved || batch->piece.launches == mostLaunches;
    const bool isLast = !mayBeJoined || quote.wantsTiming || isFull;
    if (isLast)
        batch->state = Batch::State::Closing;
    else
        batch->untimed += quote.expected;
    return {batch, isLast};
}

bool Pacer::awaitTicket(Batch& batch, Duration patience)
{
    const auto& bell = m_throttle.seat().bell;
    for (const auto start = Clock::now();;) {
        const auto rings = bell.rings();
        const auto backlog = backlogBefore(batch) && settle() ? backlogBefore(batch) : std::nullopt;
        const auto now = Clock::now();
        const auto wake = !backlog        ? tryTicket(batch)
            : now - start < worthYielding ? now
                                          : now + std::max(*backlog, now - start) / 8;
        if (!wake)
            return true;
        if (*wake >= start + patience)
            return false;
        bell.sleep(rings, *wake);
    }
}

/// What the queue has yet to get through, if that is too much to add to. Whatever is in a driver's queue is beyond the
/// reach of a new cap or a pause.
std::optional<Duration> Pacer::backlogBefore(const Batch& batch)
{
    constexpr std::size_t mostBatches = 16;
    const std::scoped_lock lock(m_mutex);
    Duration backlog{};
    std::size_t batches = 0;
    std::size_t unknown = 0;
    for (const auto& other : m_batches) {
        if (other->queue != batch.queue || !other->ticket || !other->last())
            continue;
        backlog += other->reserved;
        ++batches;
        // One that has never been measured may be as long as you like.
        unknown += other->isShort ? 0 : other->reserved == 0ns ? 2 : 1;
    }
    const bool isTooMuch = unknown >= 2 || batches >= mostBatches || (batches >= 2 && backlog > 3 * batch.slice / 2);
    return isTooMuch ? std::optional(backlog) : std::nullopt;
}

std::optional<Instant> Pacer::tryTicket(Batch& batch)
{
    if (isHeld())
        return Clock::now() + 10ms;
    const auto answer = m_throttle.request(Clock::now(), batch.reserved);
    if (!answer.ticket)
        return answer.askAgain;
    const std::scoped_lock lock(m_mutex);
    batch.ticket = answer.ticket;
    return std::nullopt;
}

void Pacer::close(Batch& batch, cl::Event last, Instant sent, std::shared_ptr<KernelCosts> costs, const Quote& quote)
{
    const std::scoped_lock lock(m_mutex);
    batch.last = std::move(last);
    batch.lastSent = sent;
    batch.lastCosts = std::move(costs);
    batch.lastExtent = quote.extent;
    batch.state = Batch::State::Closed;
}

bool Pacer::settle(Duration idle)
{
    const std::unique_lock settling(m_settling, std::try_to_lock);
    if (!settling)
        return true;

    std::vector<std::shared_ptr<Batch>> closed;
    std::unique_lock lock(m_mutex);
    const auto now = Clock::now();
    for (const auto& batch : m_batches) {
        if (batch->ticket && batch->state == Batch::State::Open && now - batch->ticket->issued >= idle)
            batch->state = Batch::State::Closed;
        if (batch->ticket && batch->state == Batch::State::Closed)
            closed.push_back(batch);
    }
    for (const auto& batch : closed) {
        lock.unlock();
        const auto span = spanOf(*batch);
        if (span)
            m_throttle.settle(Clock::now(), batch->ticket.value(), *span, batch->piece);
        lock.lock();
        if (span)
            std::erase(m_batches, batch);
    }
    return !m_batches.empty();
}

/// Nothing while the batch is still on the device.
std::optional<Span> Pacer::spanOf(const Batch& batch)
{
    const auto issued = batch.ticket.value().issued;
    cl_int status = CL_INVALID_EVENT;
    if (batch.last())
        clGetEventInfo(batch.last(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    if (status > CL_COMPLETE)
        return std::nullopt;
    if (status < CL_COMPLETE)
        return Span{issued, issued + batch.untimed};

    const auto sent = std::max(batch.lastSent, issued);
    const auto placed = m_timer.place({sent, sent, Clock::now()}, profileOf(batch.last));
    m_usesHostClock = m_timer.usesHostClock();
    auto span = m_throttle.lessTimeStopped(placed, m_usesHostClock);
    batch.lastCosts->add(batch.lastExtent, span.length());
    // Timing a tiny launch makes it several times longer, but the batch cannot have taken more time than has passed.
    span.start = std::max(span.start - batch.untimed, std::min(span.start, issued));
    return span;
}

} // namespace leash::layer
