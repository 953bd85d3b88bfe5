#include "tests/cap/SimulatedPrograms.h"

namespace leash::test {
namespace {

constexpr Duration hostCostOfLaunch = 4us;
constexpr Duration hostCostOfTiming = 11us;
constexpr Duration deviceCostOfTiming = 2700ns;
constexpr Duration deviceCostOfRead = 3us;
constexpr Duration startLatency = 7us;
constexpr Duration fenceLatency = 15us;

fs::path newBoardFolder()
{
    auto name = (fs::temp_directory_path() / "gpuleash-simulation-XXXXXX").string();
    return mkdtemp(name.data());
}

Duration overlapOf(Span one, Span other)
{
    return std::max(std::min(one.end, other.end) - std::max(one.start, other.start), 0ns);
}

} // namespace

struct SimulatedPrograms::Command {
    Instant queued;
    Duration cost{};
    bool counts = false;
    std::optional<Span> ran;
};

class SimulatedPrograms::CommandStamp : public Stamp {
public:
    CommandStamp(const Instant& now, std::shared_ptr<Command> command)
        : m_now(now)
        , m_command(std::move(command))
    {
    }

    State state() const override
    {
        return m_command->ran && m_command->ran->end <= m_now ? State::Ended : State::Pending;
    }

    std::optional<DispatchTimer::Profile> profile() const override
    {
        const auto onDevice = [](Instant time) { return time.time_since_epoch() + 17h; };
        return {{onDevice(m_command->queued), onDevice(m_command->ran->start), onDevice(m_command->ran->end)}};
    }

private:
    const Instant& m_now;
    std::shared_ptr<Command> m_command;
};

class SimulatedPrograms::BatchStamp : public Stamp {
public:
    BatchStamp(const Instant& now, Span seen)
        : m_now(now)
        , m_seen(seen)
    {
    }

    State state() const override { return m_seen.end <= m_now ? State::Ended : State::Pending; }

    std::optional<DispatchTimer::Profile> profile() const override
    {
        return {{{}, m_seen.start.time_since_epoch(), m_seen.end.time_since_epoch()}};
    }

private:
    const Instant& m_now;
    Span m_seen;
};

struct SimulatedPrograms::Queue : PacedQueue {
    explicit Queue(SimulatedPrograms& simulation, Timing timing = Timing::OfCommands)
        : PacedQueue(true, timing)
        , owner(simulation)
    {
    }

    std::unique_ptr<Stamp> mark() override
    {
        if (timesBatches())
            return owner.submit(*this);
        return std::make_unique<CommandStamp>(owner.m_now, owner.enqueue(*this, 600ns, false));
    }

    SimulatedPrograms& owner;
    Instant freeAt;
    std::shared_ptr<Batch> gated;
    std::vector<std::shared_ptr<Command>> held;
};

struct SimulatedPrograms::Process {
    Process(SimulatedPrograms& owner, JobId job, Cap cap, const std::vector<OuterJob>& outerJobs)
        : seat(owner.m_board.shareSeat(job, cap))
        , writer(owner.m_board.claimWriter())
        , throttle(owner.m_board, seat.seat, writer.writer, owner.m_device, slice, outerJobs)
        , pacer(throttle, [&owner] { return owner.m_now; })
    {
    }

    Board::SeatClaim seat;
    Board::WriterClaim writer;
    Throttle throttle;
    Pacer pacer;
    std::shared_ptr<LaunchPrice> price = std::make_shared<LaunchPrice>();
};

SimulatedPrograms::SimulatedPrograms(bool isSerial, unsigned seed)
    : m_isSerial(isSerial)
    , m_seed(seed)
    , m_folder(newBoardFolder())
    , m_board(m_folder, CapSettings(m_folder / "caps.json"))
    , m_device(m_board.addDevice("card"))
{
    setDeviceCap(Cap::off());
}

SimulatedPrograms::~SimulatedPrograms()
{
    fs::remove_all(m_folder);
}

SimulatedPrograms::Process& SimulatedPrograms::addProcess(JobId job, Cap cap, const std::vector<OuterJob>& outerJobs)
{
    return *m_processes.emplace_back(std::make_unique<Process>(*this, job, cap, outerJobs));
}

SimulatedPrograms::Thread& SimulatedPrograms::addThread(Process* process, Script script, std::shared_ptr<Queue> queue)
{
    auto& thread = m_threads.emplace_back(
        Thread{process, queue ? std::move(queue) : std::make_shared<Queue>(*this), std::move(script)});
    thread.random.seed(100 * m_seed + m_threads.size());
    thread.readyAt = m_now;
    return thread;
}

std::shared_ptr<SimulatedPrograms::Queue> SimulatedPrograms::queueThatSubmitsOnFlush()
{
    return std::make_shared<Queue>(*this, PacedQueue::Timing::OfBatches);
}

void SimulatedPrograms::setDeviceCap(Cap cap)
{
    m_board.changeLedger(m_device, [&](Ledger& value) { value.setCap(m_now, cap); });
}

SimulatedPrograms::Shares SimulatedPrograms::run(Duration duration)
{
    const Span stretch{m_now, m_now + duration};
    // As the bell does, for what has been changed since the last run.
    for (auto& thread : m_threads)
        thread.readyAt = thread.step && !thread.waitingSince ? m_now : thread.readyAt;

    for (auto tendAt = m_now; m_now < stretch.end;) {
        auto& next = *std::ranges::min_element(m_threads, {}, &Thread::readyAt);
        m_now = std::max(m_now, std::min(next.readyAt, tendAt));
        if (m_now < tendAt) {
            advance(next);
            continue;
        }
        for (const auto& process : m_processes)
            process->pacer.tend();
        std::ranges::move(m_feed.read(), std::back_inserter(m_records));
        tendAt += slice + 37us;
    }
    return sharesOf(stretch);
}

void SimulatedPrograms::advance(Thread& thread)
{
    auto& queue = *thread.queue;
    if (thread.waitingSince) {
        thread.waits.push_back(m_now - *thread.waitingSince);
        queue.noteWait({*std::exchange(thread.waitingSince, std::nullopt), m_now}, true);
        if (thread.process)
            thread.process->pacer.settle(queue);
        thread.readyAt = m_now + std::exchange(thread.step, std::nullopt)->pause;
        return;
    }
    if (!thread.step) {
        thread.step = thread.script(thread.launches, thread.random);
        if (thread.step->transfer > 0ns) {
            queue.noteOtherWork(m_now);
            // It has an engine of its own.
            queue.freeAt = std::max(queue.freeAt, m_now) + thread.step->transfer;
            const Command transfer{m_now, {}, false, Span{queue.freeAt - thread.step->transfer, queue.freeAt}};
            if (queue.isWatched())
                queue.timeOtherWork(std::make_shared<CommandStamp>(m_now, std::make_shared<Command>(transfer)));
        }
    }
    if (!tryLaunch(thread))
        return;
    ++thread.launches;
    if (thread.step->reads) {
        queue.noteCommand(m_now, deviceCostOfRead);
        enqueue(queue, deviceCostOfRead, thread.process != nullptr);
    }
    if (thread.step->waits) {
        if (queue.timesBatches())
            queue.closeOpenBatch(m_now);
        thread.waitingSince = m_now;
        thread.readyAt = std::max(thread.readyAt, queue.freeAt + 2us);
    } else {
        thread.readyAt += std::exchange(thread.step, std::nullopt)->pause;
    }
}

/// As an API's layer does it. It says when the thread is next ready.
bool SimulatedPrograms::tryLaunch(Thread& thread)
{
    auto& queue = *thread.queue;
    const auto cost = thread.step->cost;
    thread.readyAt = m_now + hostCostOfLaunch;
    if (!thread.process)
        return enqueue(queue, cost, false) != nullptr;

    auto& pacer = thread.process->pacer;
    const UncutLaunch launch{.price = thread.process->price,
                             .worstCase = thread.step->worstCase,
                             .timingCost = deviceCostOfTiming,
                             .isWorstCaseGuessed = thread.isOpaque};
    auto place = pacer.join(queue, launch);
    if (!place && queue.gated) {
        if (const auto askAgain = pacer.tryRelease(queue, *queue.gated)) {
            thread.readyAt = *askAgain;
            return false;
        }
        queue.gated.reset();
        for (const auto& command : std::exchange(queue.held, {}))
            schedule(queue, *command);
    }
    if (!place) {
        auto turn = pacer.tryTurn(queue, launch);
        const bool isGated = !turn.ticket;
        if (isGated && (thread.mayWait || queue.freeAt > m_now)) {
            thread.readyAt = std::max(turn.askAgain, m_now + 5us);
            return false;
        }
        place = pacer.begin(queue, launch, std::move(turn));
        queue.gated = isGated ? place->batch : nullptr;
    }
    if (!place->isTimed)
        return enqueue(queue, cost, true) != nullptr;

    if (queue.timesBatches()) {
        enqueue(queue, cost, true);
        queue.close(*place, m_now, submit(queue));
        return true;
    }
    const bool isIdle = !queue.gated && queue.freeAt <= m_now + startLatency + 20us;
    const auto command = enqueue(queue, cost + (isIdle ? deviceCostOfTiming : 0ns), true);
    queue.close(*place, m_now, std::make_unique<CommandStamp>(m_now, command));
    thread.readyAt += hostCostOfTiming;
    return true;
}

std::shared_ptr<SimulatedPrograms::Command> SimulatedPrograms::enqueue(Queue& queue, Duration cost, bool counts)
{
    auto command = std::make_shared<Command>(Command{m_now, cost, counts});
    if (queue.gated || queue.timesBatches())
        queue.held.push_back(command);
    else
        schedule(queue, *command);
    return command;
}

/// The driver takes up a batch once the one before has been seen to end.
std::unique_ptr<Stamp> SimulatedPrograms::submit(Queue& queue)
{
    ++m_submissions;
    const auto start = std::max(m_now, queue.freeAt);
    queue.freeAt = start + startLatency;
    for (const auto& command : std::exchange(queue.held, {}))
        schedule(queue, *command);
    queue.freeAt += fenceLatency;
    return std::make_unique<BatchStamp>(m_now, Span{start, queue.freeAt});
}

void SimulatedPrograms::schedule(Queue& queue, Command& command)
{
    const auto start = std::max({m_now + startLatency, queue.freeAt, m_isSerial ? m_deviceFreeAt : m_now});
    command.ran = {start, start + command.cost};
    m_deviceFreeAt = queue.freeAt = command.ran->end;
    if (command.counts)
        m_used.push_back(*command.ran);
}

SimulatedPrograms::Shares SimulatedPrograms::sharesOf(Span stretch)
{
    constexpr Duration tenth = 100ms;
    std::vector<Duration> errors((stretch.length() + tenth - 1ns) / tenth);
    const auto spread = [&](Span span, double load) {
        Duration within{};
        for (auto part = std::max<std::int64_t>((span.start - stretch.start) / tenth, 0);
             part < std::ssize(errors) && stretch.start + part * tenth < span.end; ++part) {
            const auto from = stretch.start + part * tenth;
            const auto amount = scaled(overlapOf(span, {from, std::min(from + tenth, stretch.end)}), load);
            errors[part] += amount;
            within += amount;
        }
        return 100 * toSeconds(abs(within)) / toSeconds(stretch.length());
    };

    Shares shares;
    m_longestIdle = 0ns;
    std::ranges::sort(m_used, {}, &Span::start);
    auto covered = stretch.start;
    for (const auto [start, end] : m_used) {
        m_longestIdle = std::max(m_longestIdle, std::min(start, stretch.end) - covered);
        shares.used += spread({std::max(start, covered), end}, -1);
        covered = std::max(covered, end);
    }
    m_longestIdle = std::max(m_longestIdle, stretch.end - covered);
    for (const auto& record : m_records) {
        if (const auto window = record.paid().window; window.length() > 0ns)
            shares.charged += spread(window, toSeconds(record.charged) / toSeconds(window.length()));
    }
    // What is in flight at the end has not been charged yet.
    errors.pop_back();
    for (const auto error : errors)
        shares.worstError = std::max(shares.worstError, abs(error));

    std::erase_if(m_used, [&](Span span) { return span.end <= stretch.end; });
    m_records.clear();
    return shares;
}

} // namespace leash::test
