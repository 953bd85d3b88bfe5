#include "core/cap/pacer/Pacer.h"

#include <thread>

namespace leash {
namespace {

constexpr Duration askAgainWhenHeld = 10ms;

/// Work that was expected to be long may turn out brief.
constexpr Duration longestSleep = 10ms;

} // namespace

Pacer::Pacer(Throttle& throttle, Now now)
    : m_throttle(throttle)
    , m_now(std::move(now))
{
}

Pacer::Turn Pacer::tryTurn(PacedQueue& queue, const UncutLaunch& launch)
{
    settle(queue);
    const auto pace = m_throttle.pace(m_now());
    if (const auto clears = queue.backlogClears(m_now(), pace, PacedQueue::Backlog::Shallow))
        return {.askAgain = *clears, .pace = pace};
    auto [ticket, askAgain] = request(queue.expectedOfBatch(launch, pace));
    return {std::move(ticket), askAgain, pace};
}

Pacer::Turn Pacer::awaitTurn(PacedQueue& queue, const UncutLaunch& launch, Duration patience)
{
    for (const auto limit = m_now() + patience;;) {
        const auto notifications = m_throttle.seat().wakeSignal.notifications();
        auto turn = tryTurn(queue, launch);
        if (turn.ticket || turn.askAgain >= limit)
            return turn;
        sleep(notifications, turn.askAgain);
    }
}

void Pacer::awaitRoom(PacedQueue& queue, PacedQueue::Backlog backlog)
{
    const auto whenClear = [&] {
        return queue.isEmpty() ? std::nullopt : queue.backlogClears(m_now(), m_throttle.pace(m_now()), backlog);
    };
    // While there is room, paying for what has ended is left to tend(), off the program's thread.
    if (backlog == PacedQueue::Backlog::Deep && !whenClear())
        return;
    for (;;) {
        const auto notifications = m_throttle.seat().wakeSignal.notifications();
        settle(queue);
        const auto clears = whenClear();
        if (!clears || !queue.isWorthWaitingFor(m_now()))
            return;
        sleep(notifications, std::min(*clears, m_now() + longestSleep));
    }
}

Pacer::Turn Pacer::awaitTicket(PacedQueue& queue, const UncutLaunch& launch)
{
    for (;; settle(queue)) {
        const auto notifications = m_throttle.seat().wakeSignal.notifications();
        const auto pace = m_throttle.pace(m_now());
        auto [ticket, askAgain] = request(queue.expectedOfBatch(launch, pace));
        if (ticket)
            return {std::move(ticket), askAgain, pace};
        sleep(notifications, std::min(askAgain, m_now() + longestSleep));
    }
}

void Pacer::sleep(std::uint32_t notifications, Instant until) const
{
    if (until > m_now())
        m_throttle.seat().wakeSignal.sleep(notifications, until);
    else
        std::this_thread::yield();
}

Throttle::Answer Pacer::request(Duration expected)
{
    if (!isHeld())
        return m_throttle.request(m_now(), expected);
    m_throttle.withdraw();
    return {.askAgain = m_now() + askAgainWhenHeld};
}

Pacer::Place Pacer::begin(PacedQueue& queue, const UncutLaunch& launch, Turn turn)
{
    auto place = queue.begin(launch, std::move(turn.ticket), turn.pace, m_now());
    const std::scoped_lock lock(m_mutex);
    if (std::ranges::count(m_queues, &queue, &std::shared_ptr<PacedQueue>::get) == 0)
        m_queues.push_back(queue.shared_from_this());
    return place;
}

std::optional<Instant> Pacer::tryRelease(PacedQueue& queue, Batch& batch)
{
    settle(queue);
    auto [ticket, askAgain] = request(queue.expectedOf(batch));
    if (!ticket)
        return askAgain;
    queue.release(batch, std::move(*ticket));
    return std::nullopt;
}

void Pacer::settle(PacedQueue& queue)
{
    queue.settle(m_now, m_throttle);
    if (queue.m_usesHostClock)
        m_usesHostClock = true;
}

bool Pacer::tend()
{
    const auto queues = busyQueues();
    for (const auto& queue : queues) {
        // Calling the driver beside a stream of launches holds that up.
        if (queue->isTendedByProgram(m_now()))
            continue;
        queue->closeIfOverdue(m_now());
        settle(*queue);
    }
    return !queues.empty();
}

void Pacer::flush()
{
    for (const auto& queue : busyQueues()) {
        queue->abandonOpenBatch(m_now());
        settle(*queue);
    }
}

std::vector<std::shared_ptr<PacedQueue>> Pacer::busyQueues()
{
    const std::scoped_lock lock(m_mutex);
    std::erase_if(m_queues, [](const auto& queue) { return queue->isEmpty(); });
    return m_queues;
}

} // namespace leash
