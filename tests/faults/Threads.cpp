// gpuleash-thread-tests: the board, the Dispatcher and the pacer under many threads. The driver is pretended, so that
// ThreadSanitizer sees all the code that runs.

#include "core/cap/board/DispatchFeed.h"
#include "core/cap/pacer/Pacer.h"
#include "core/cutting/dispatch/Dispatcher.h"

#include <gtest/gtest.h>

#include <cstring>
#include <unistd.h>

// An event is the instant at which its dispatch ends.
// NOLINTBEGIN(readability-identifier-naming, performance-no-int-to-ptr)
cl_int clGetEventInfo(cl_event event, cl_event_info, size_t size, void* value, size_t*)
{
    const auto now = leash::Clock::now().time_since_epoch().count();
    const cl_int status = now >= reinterpret_cast<std::intptr_t>(event) ? CL_COMPLETE : CL_RUNNING;
    std::memcpy(value, &status, size);
    return CL_SUCCESS;
}

cl_int clWaitForEvents(cl_uint, const cl_event* events)
{
    std::this_thread::sleep_until(leash::Instant(leash::Duration(reinterpret_cast<std::intptr_t>(*events))));
    return CL_SUCCESS;
}

cl_int clGetEventProfilingInfo(cl_event, cl_profiling_info, size_t, void*, size_t*)
{
    return CL_PROFILING_INFO_NOT_AVAILABLE;
}

cl_int clRetainEvent(cl_event)
{
    return CL_SUCCESS;
}

cl_int clReleaseEvent(cl_event)
{
    return CL_SUCCESS;
}

cl_int clFlush(cl_command_queue)
{
    return CL_SUCCESS;
}

namespace leash {
namespace {

cl::Event eventEndingAt(Instant end)
{
    return cl::Event(reinterpret_cast<cl_event>(end.time_since_epoch().count()));
}
// NOLINTEND(readability-identifier-naming, performance-no-int-to-ptr)

class PretendCutter : public Cutter {
public:
    static constexpr std::uint64_t dispatches = 100;

    void open() override { m_sent = 0; }
    bool isSent() const override { return m_sent == dispatches; }
    std::optional<Duration> peek() const override { return 200us; }
    LaunchPiece piece() const override { return {.firstGroup = m_learnt, .groups = m_learnt + 1}; }
    void learn(Duration /*took*/) override { ++m_learnt; }
    double progress() const override { return 0; }

    Events send(const cl::CommandQueue& /*queue*/) override
    {
        ++m_sent;
        const auto event = eventEndingAt(Clock::now() + 200us);
        return {event, event};
    }

private:
    std::uint64_t m_sent = dispatches;
    std::uint64_t m_learnt = 0;
};

/// Its launches take a few microseconds each, by the host's clock.
class PretendQueue : public PacedQueue {
public:
    PretendQueue()
        : PacedQueue(true)
    {
    }

    /// With `order` held.
    std::unique_ptr<Stamp> add(Duration cost)
    {
        const auto now = Clock::now().time_since_epoch();
        const auto start = std::max(now, m_freeAt + 1ns);
        m_freeAt = start + cost;
        return std::make_unique<PretendStamp>(DispatchTimer::Profile{now, start, m_freeAt});
    }

private:
    class PretendStamp : public Stamp {
    public:
        explicit PretendStamp(DispatchTimer::Profile profile)
            : m_profile(profile)
        {
        }

        State state() const override { return Clock::now() < Instant(m_profile.end) ? State::Pending : State::Ended; }
        std::optional<DispatchTimer::Profile> profile() const override { return m_profile; }

    private:
        DispatchTimer::Profile m_profile;
    };

    std::unique_ptr<Stamp> mark() override { return add(0ns); }

    Duration m_freeAt{};
};

/// All threads use one mapping, since the sanitizer goes by addresses.
class Threads : public testing::Test {
protected:
    static constexpr std::size_t threadCount = 6;

    ~Threads() override { fs::remove_all(folder); }

    static void onEveryThread(const std::function<void(std::size_t)>& work)
    {
        std::vector<std::jthread> threads;
        for (std::size_t number = 0; number < threadCount; ++number)
            threads.emplace_back(work, number);
    }

    static std::jthread meanwhile(const std::function<void()>& work)
    {
        return std::jthread([work](const std::stop_token& stop) {
            for (; !stop.stop_requested(); std::this_thread::sleep_for(500us))
                work();
        });
    }

    static fs::path madeFolder()
    {
        auto name = (fs::temp_directory_path() / "gpuleash-threads-XXXXXX").string();
        return mkdtemp(name.data());
    }

    const fs::path folder = madeFolder();
    Board board{folder, CapSettings(folder / "caps.json")};
};

TEST_F(Threads, NoChangeToASharedValueIsLostOrTorn)
{
    using Counts = std::array<std::uint64_t, 16>;
    const auto value = std::make_unique<SharedValue<Counts, threadCount>>();
    onEveryThread([&](std::size_t writer) {
        for (int change = 0; change < 5000; ++change) {
            value->update(writer, [](Counts& counts) { counts.fill(counts.front() + 1); });
            const auto counts = value->load();
            ASSERT_EQ(counts.front(), counts.back());
        }
    });
    EXPECT_EQ(value->load().back(), threadCount * 5000);
}

TEST_F(Threads, DevicesThatJoinAsTheCapChangesAllGetIt)
{
    onEveryThread([&](std::size_t thread) {
        for (std::size_t step = 0; step < deviceCount; ++step) {
            const auto key = std::to_string((step + 3 * thread) % deviceCount);
            EXPECT_EQ(board.keyOf(board.addDevice(key)), key);
            if (thread == 0 && step == 1)
                board.setCap(std::nullopt, Cap::nearest(33));
        }
    });
    ASSERT_EQ(board.devicesInUse(), deviceCount);
    for (std::size_t device = 0; device < deviceCount; ++device)
        EXPECT_EQ(board.cap(device).percent(), 33);
}

TEST_F(Threads, TheSensorsOfAKeeperThatHasFallenSilentAreTakenOver)
{
    const auto device = board.addDevice("card");
    const auto taken = Clock::now();
    ASSERT_TRUE(board.takeKeeping(1, device));
    while (!board.takeKeeping(2, device))
        std::this_thread::sleep_for(10ms);
    EXPECT_GT(Clock::now() - taken, 900ms);
}

TEST_F(Threads, DispatchersThatAreSteeredAndWatchedLoseNoDispatch)
{
    const auto device = board.addDevice("card");
    DispatchFeed feed(board);
    std::map<JobId, std::uint64_t> seen;
    const auto watch = [&] {
        for (const auto& record : feed.read()) {
            EXPECT_EQ(record.piece.firstGroup, seen[record.job]++);
            EXPECT_EQ(record.piece.groups, record.piece.firstGroup + 1);
        }
        board.processes();
    };
    {
        const auto watcher = meanwhile(watch);
        const auto steerer = meanwhile([&, turn = std::make_shared<std::size_t>()] {
            board.applyCap(std::nullopt, std::array{Cap::nearest(70), Cap::off(), Cap::automatic()}.at(++*turn % 3));
            if (auto* seat = board.seatOf(JobId{1 + *turn % threadCount})) {
                seat->paused = true;
                std::this_thread::sleep_for(1ms);
                seat->paused = false;
                seat->wakeSignal.notify();
            }
        });
        onEveryThread([&](std::size_t thread) {
            const auto claim = board.claimSeat(JobId{1 + thread}, Cap::nearest(50)).value();
            Throttle throttle(board, claim.seat, claim.seat, device, 1ms);
            PretendCutter cutter;
            Dispatcher dispatcher(throttle, {});
            // As in the layer, where the program's own threads share the Throttle.
            const auto program = meanwhile([&] { throttle.withdraw(); });
            int launches = 0;
            const auto run = [&](const std::function<bool()>& nextLaunch) {
                return dispatcher.submit({{},
                                          cutter,
                                          nextLaunch,
                                          [] {},
                                          [] {},
                                          [](const DispatchRecord&) {},
                                          {},
                                          [] { return std::nullopt; }});
            };
            EXPECT_EQ(run([&] { return ++launches <= 2; }).get(), Dispatcher::Stop::Finished);

            auto endless = run([] { return true; });
            throttle.seat().cancelled = true;
            throttle.seat().wakeSignal.notify();
            EXPECT_EQ(endless.get(), Dispatcher::Stop::Cancelled);
        });
    }
    watch();
    ASSERT_EQ(seen.size(), threadCount);
    for (const auto& [job, count] : seen)
        EXPECT_GE(count, 2 * PretendCutter::dispatches);
}

TEST_F(Threads, APacerWhoseQueuesAreSharedChargesEveryLaunchOnce)
{
    constexpr std::uint64_t launches = 3000;
    const auto claim = board.claimSeat(JobId{1}, Cap::nearest(50)).value();
    Throttle throttle(board, claim.seat, claim.seat, board.addDevice("card"), 1ms);
    Pacer pacer(throttle);
    const std::array queues{std::make_shared<PretendQueue>(), std::make_shared<PretendQueue>()};
    const auto price = std::make_shared<LaunchPrice>();
    const UncutLaunch launch{price, 10us};

    DispatchFeed feed(board);
    std::uint64_t charged = 0;
    const auto tend = [&] {
        const bool areAnyLeft = pacer.tend();
        for (const auto& record : feed.read())
            charged += record.piece.launches;
        return areAnyLeft;
    };
    auto tender = meanwhile(tend);
    onEveryThread([&](std::size_t thread) {
        auto& queue = *queues.at(thread % queues.size());
        for (std::uint64_t count = 0; count < launches; ++count) {
            std::unique_lock order(queue.order);
            if (count % 500 == 0)
                queue.noteOtherWork(Clock::now());
            auto place = pacer.join(queue, launch);
            if (!place) {
                order.unlock();
                auto turn = pacer.awaitTurn(queue, launch, 1h);
                order.lock();
                place = pacer.begin(queue, launch, std::move(turn));
            }
            const auto sent = Clock::now();
            if (auto stamp = queue.add(3us); place->isTimed)
                queue.close(*place, sent, std::move(stamp));
            order.unlock();
            if (count % 100 == 0)
                queue.noteWait({sent, Clock::now()}, false);
        }
    });
    tender = {};
    while (tend())
        std::this_thread::sleep_for(1ms);
    EXPECT_EQ(charged + feed.lost(), threadCount * launches);
}

} // namespace
} // namespace leash
