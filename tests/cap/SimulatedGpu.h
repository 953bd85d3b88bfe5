#pragma once

#include "core/cap/ledger/Ledger.h"

#include <algorithm>
#include <deque>
#include <random>
#include <utility>
#include <vector>

namespace leash::test {

/// A device that runs one kernel at a time to its end, takes its clients in turn, and needs a moment to change between
/// them. On it are our jobs, which behave as a Dispatcher does, and one other program.
class SimulatedGpu {
public:
    /// Frames of dependent kernels. Without a period it draws as fast as it can.
    struct Program {
        int kernels = 0;
        Duration each{};
        Duration period{};
        double scatter = 0; // of the frames' costs, either way

        Duration frameAlone() const { return kernels * (scaled(each, 1 + scatter) + hostDelay); } // the longest
    };

    struct Result {
        std::vector<double> shares;
        std::vector<Duration> frames; // from the shortest
        std::vector<Instant> turns;   // when the jobs began or ceased to yield
        int capChanges = 0;
        Cap lowestCap;

        double share() const { return shares.at(0); }
        Duration frameP99() const { return frames.at(frames.size() * 99 / 100); }
    };

    Ledger ledger;
    Instant now{1h};

    void addJob(bool isAuto = false) { m_jobs.push_back({.request = {m_jobs.size(), 0ns, 2ms, isAuto}}); }

    Result run(Duration duration, const Program& program)
    {
        Result result{.shares = std::vector<double>(m_jobs.size())};
        auto before = ledger.capInForce(now, true);
        for (const auto end = now + duration; now < end; now += tick) {
            serve();
            draw(program, result);
            for (auto& job : m_jobs)
                result.shares[job.request.seat] += toSeconds(dispatch(job)) / toSeconds(duration);
            if (now.time_since_epoch() % 5ms != 0ns)
                continue;
            const auto inForce = ledger.capInForce(now, true);
            if (inForce.reason != before.reason)
                result.turns.push_back(now);
            result.capChanges += inForce != std::exchange(before, inForce) ? 1 : 0;
            result.lowestCap = std::min(result.lowestCap, inForce.cap);
        }
        std::ranges::sort(result.frames);
        return result;
    }

private:
    static constexpr Duration tick = 50us;
    static constexpr Duration changeOver = 100us;
    static constexpr Duration hostDelay = 50us;

    struct Kernel {
        Instant sent;
        Duration length{};
        Debt::Reservation reservation;
        std::optional<Instant> start;
    };
    using Queue = std::deque<Kernel>;

    struct Job {
        Ledger::Request request;
        Queue queue;
        Instant lastEnd;
        Instant asksAgain;
    };

    bool isDone(const Queue& queue) const
    {
        return !queue.empty() && queue.front().start && now >= *queue.front().start + queue.front().length + hostDelay;
    }

    void serve()
    {
        for (std::size_t step = 1; now >= m_freeAt && step <= m_jobs.size() + 1; ++step) {
            const auto client = (m_lastClient + step) % (m_jobs.size() + 1);
            for (auto& kernel : client == 0 ? m_theirs : m_jobs[client - 1].queue) {
                if (kernel.start)
                    continue;
                kernel.start = now + (std::exchange(m_lastClient, client) == client ? 0ns : changeOver);
                m_freeAt = *kernel.start + kernel.length;
                return;
            }
        }
    }

    void draw(const Program& program, Result& result)
    {
        if (isDone(m_theirs)) {
            m_theirs.clear();
            if (--m_kernelsLeft == 0)
                result.frames.push_back(now - m_frameStart);
        }
        if (m_kernelsLeft == 0 && program.kernels > 0 && now >= m_frameStart + program.period) {
            m_frameStart = now;
            m_kernelsLeft = program.kernels;
            m_frameScale = 1 + program.scatter * std::uniform_real_distribution(-1.0, 1.0)(m_random);
        }
        if (m_kernelsLeft > 0 && m_theirs.empty())
            m_theirs.push_back({now, scaled(program.each, m_frameScale)});
    }

    /// Returns the work that was finished.
    Duration dispatch(Job& job)
    {
        Duration done{};
        if (isDone(job.queue)) {
            const auto kernel = job.queue.front();
            const Span span{*kernel.start, *kernel.start + kernel.length};
            job.queue.pop_front();
            ledger.settle(now, job.request, kernel.reservation, kernel.sent, Usage::throughout(span));
            ledger.noteDelay(now, job.request, {.wait = {std::max(kernel.sent, job.lastEnd), span.start}});
            job.lastEnd = span.end;
            done = kernel.length;
        }
        if (now < job.asksAgain || job.queue.size() == 2)
            return done;
        if (const auto pace = ledger.paceFor(now, job.request); job.queue.empty() || !pace.isOneAtATime) {
            job.request.expected = pace.slice;
            const auto answer = ledger.reserve(now, job.request);
            job.asksAgain = answer.askAgain;
            if (answer.reservation)
                job.queue.push_back({now, pace.slice, *answer.reservation});
        }
        return done;
    }

    std::vector<Job> m_jobs;
    Queue m_theirs;
    Instant m_frameStart;
    int m_kernelsLeft = 0;
    double m_frameScale = 1;
    std::mt19937 m_random;
    std::size_t m_lastClient = 0;
    Instant m_freeAt;
};

} // namespace leash::test
