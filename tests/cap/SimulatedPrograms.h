#pragma once

#include "core/cap/board/DispatchFeed.h"
#include "core/cap/pacer/Pacer.h"

#include <list>
#include <random>

namespace leash::test {

/// Programs whose launches go through real pacers and a real board, on a simulated device and a simulated clock. The
/// costs of launching and of timing are those of an NVIDIA card.
class SimulatedPrograms {
public:
    static constexpr Duration slice = 2ms;

    /// One launch of a thread's, and what the thread does next.
    struct Step {
        Duration cost{};
        Duration transfer{}; // that is put into the queue before it
        bool waits = false;
        bool reads = false; // a few bytes, before any wait
        Duration pause{};
        Duration worstCase = 400us;
    };
    using Script = std::function<Step(std::uint64_t launch, std::mt19937& random)>;

    struct Queue;
    struct Process;

    struct Thread {
        Process* process = nullptr; // null for one that is not on the leash
        std::shared_ptr<Queue> queue;
        Script script;
        bool mayWait = true;   // else its launches are held back on the queue
        bool isOpaque = false; // as with CUDA, nothing is known of its kernels

        std::uint64_t launches = 0;
        std::vector<Duration> waits; // how long each took
        std::mt19937 random;
        Instant readyAt;
        std::optional<Step> step;
        std::optional<Instant> waitingSince;
    };

    /// Over a stretch of time, in percent.
    struct Shares {
        double used = 0; // by the launches of the processes, as the device saw it
        double charged = 0;
        Duration worstError{}; // between the two, in any tenth of a second
    };

    /// On a serial device, queues take turns. Otherwise their launches overlap freely.
    explicit SimulatedPrograms(bool isSerial = true, unsigned seed = 1);
    SimulatedPrograms(const SimulatedPrograms&) = delete;
    SimulatedPrograms& operator=(const SimulatedPrograms&) = delete;
    ~SimulatedPrograms();

    /// Of a job that is added if it is new.
    Process& addProcess(JobId job, Cap cap, const std::vector<OuterJob>& outerJobs = {});
    Thread& addThread(Process* process, Script script, std::shared_ptr<Queue> queue = nullptr);

    /// One that keeps its commands until it is flushed, and whose batches the host times, as with Rusticl.
    std::shared_ptr<Queue> queueThatSubmitsOnFlush();
    unsigned submissions() const { return m_submissions; }

    Seat& seatOf(JobId job) const { return *m_board.seatOf(job); }
    Ledger ledger() const { return m_board.ledger(m_device).load(); }
    void setDeviceCap(Cap cap);
    Instant now() const { return m_now; }

    Shares run(Duration duration);

    /// The longest time for which the device was without a launch of the processes, in the last run.
    Duration longestIdle() const { return m_longestIdle; }

private:
    struct Command;
    class CommandStamp;
    class BatchStamp;

    void advance(Thread& thread);
    bool tryLaunch(Thread& thread);
    std::unique_ptr<Stamp> submit(Queue& queue);
    void schedule(Queue& queue, Command& command);
    std::shared_ptr<Command> enqueue(Queue& queue, Duration cost, bool counts);
    Shares sharesOf(Span stretch);

    bool m_isSerial;
    unsigned m_seed;
    fs::path m_folder;
    Board m_board;
    std::size_t m_device;
    DispatchFeed m_feed{m_board};
    Instant m_now = Clock::now() + 1h;
    Instant m_deviceFreeAt;
    std::vector<std::unique_ptr<Process>> m_processes;
    std::list<Thread> m_threads;
    std::vector<Span> m_used;
    std::vector<DispatchRecord> m_records;
    Duration m_longestIdle{};
    unsigned m_submissions = 0;
};

} // namespace leash::test
