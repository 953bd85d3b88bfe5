#include "core/throttle/Ledger.h"
#include "core/throttle/Slowdown.h"
#include "core/throttle/SpotCheckFilter.h"

#include <gtest/gtest.h>

#include <random>
#include <utility>

namespace leash::test {
namespace {

/// A job under `auto` whose launches are too long to show delays, on a card that preempts them, makes only spot checks
/// of who is on it, and gives its load late.
class SpotCheckedGpu {
public:
    struct Others {
        double load = 0;
        double spotted = 0;
    };

    struct Result {
        double share = 0;
        double yielding = 0; // of the time
    };

    /// `readAfter` is how old a load is when it is read.
    SpotCheckedGpu(Duration launch, Duration readAfter)
        : m_launch(launch)
        , m_readAfter(readAfter)
    {
    }

    Ledger ledger;
    Instant now{1h};
    double scatter = 0.02; // of the launches' lengths

    Result run(Duration duration, Others others)
    {
        Result result;
        const double part = toSeconds(tick) / toSeconds(duration);
        for (const auto end = now + duration; now < end; now += tick) {
            const bool isOurs = dispatch(others.load);
            m_busyInWindow += isOurs ? tick : scaled(tick, others.load);
            sense(others.spotted);
            result.share += isOurs ? part : 0;
            result.yielding += ledger.isYielding(now) ? part : 0;
        }
        return result;
    }

private:
    static constexpr Duration tick = 1ms;
    static constexpr Duration loadWindow = 200ms;

    /// Returns whether a launch of ours is under way.
    bool dispatch(double othersLoad)
    {
        if (m_reservation && m_workLeft <= 0ns) {
            m_last = ledger.settle(now, 0, *m_reservation, m_sent, {m_sent, now});
            m_filter.noteDispatch({m_sent, now}, true);
            m_reservation.reset();
        }
        if (!m_reservation) {
            m_reservation = ledger.reserve(now, {0, m_last, 2ms, true}).reservation;
            m_sent = now;
            m_workLeft = scaled(m_launch, std::uniform_real_distribution(1 - scatter, 1 + scatter)(m_random));
        }
        m_workLeft -= scaled(tick, 1 - othersLoad);
        return m_reservation.has_value();
    }

    void sense(double spotted)
    {
        const auto phase = now.time_since_epoch() % loadWindow;
        if (phase == 0ns)
            m_busy = toSeconds(std::exchange(m_busyInWindow, 0ns)) / toSeconds(loadWindow);
        if (phase == m_readAfter)
            m_busyAsRead = m_busy;
        if (phase % 100ms == m_readAfter % 100ms)
            ledger.noteOthers(now, m_filter.update(now, {spotted, m_busyAsRead, true, ledger.isYielding(now)}), true);
    }

    Duration m_launch;
    Duration m_readAfter;
    SpotCheckFilter m_filter;
    std::mt19937 m_random{1};

    std::optional<Debt::Reservation> m_reservation;
    Instant m_sent;
    Duration m_workLeft{};
    Duration m_last{};
    Duration m_busyInWindow{};
    double m_busy = 1;
    double m_busyAsRead = 1;
};

constexpr SpotCheckedGpu::Others idleDesktop{0.02, 0};
constexpr SpotCheckedGpu::Others blamedDesktop{0.02, 0.9};
constexpr SpotCheckedGpu::Others spottedGame{0.25, 0.9};
constexpr SpotCheckedGpu::Others unspottedGame{0.25, 0};

/// Among the lengths are some that beat with the sampling.
template <class Check>
void forEachGpu(const Check& check)
{
    for (const auto launch : {12ms, 25ms, 45ms, 52ms, 90ms, 205ms}) {
        for (const auto readAfter : {10ms, 100ms, 190ms}) {
            SCOPED_TRACE(formatDuration(launch) + " launches, loads read after " + formatDuration(readAfter));
            SpotCheckedGpu gpu(launch, readAfter);
            gpu.ledger.setCap(gpu.now, Cap::off());
            check(gpu, launch);
        }
    }
}

TEST(LongLaunches, AnIdleDesktopCostsLittleEvenIfItIsBlamed)
{
    forEachGpu([](SpotCheckedGpu& gpu, Duration) {
        EXPECT_EQ(gpu.run(10s, idleDesktop).yielding, 0);
        EXPECT_GT(gpu.run(60s, blamedDesktop).share, 0.95);
        gpu.scatter = 0.5;
        EXPECT_GT(gpu.run(60s, blamedDesktop).share, 0.88);
    });
}

TEST(LongLaunches, AGameIsNoticedWhileSpotChecksAreDoubted)
{
    forEachGpu([](SpotCheckedGpu& gpu, Duration launch) {
        gpu.run(8s, blamedDesktop);
        ASSERT_FALSE(gpu.ledger.isYielding(gpu.now));
        gpu.run(250ms + 4 * launch, unspottedGame);
        const auto beside = gpu.run(30s, unspottedGame);
        EXPECT_NEAR(beside.yielding, 1, 0.001);
        EXPECT_NEAR(beside.share, 0.68, 0.05);

        gpu.run(3s + 10 * launch, blamedDesktop);
        EXPECT_EQ(gpu.run(10s, blamedDesktop).yielding, 0);
    });
}

TEST(LongLaunches, AGameThatWasThereFirstIsNoticedUnderALowerCapToo)
{
    forEachGpu([](SpotCheckedGpu& gpu, Duration) {
        gpu.ledger.setCap(gpu.now, Cap::nearest(50));
        gpu.run(5s, spottedGame);
        const auto beside = gpu.run(30s, spottedGame);
        EXPECT_NEAR(beside.yielding, 1, 0.001);
        EXPECT_NEAR(beside.share, 0.5, 0.02);
    });
}

TEST(LongLaunches, TheyGetAFloorThatLeavesNoRoomToTellAndRecoverFromIt)
{
    forEachGpu([](SpotCheckedGpu& gpu, Duration) {
        gpu.ledger.setLimits(gpu.now, {.floor = Cap::nearest(95)});
        EXPECT_NEAR(gpu.run(30s, spottedGame).share, 0.95, 0.01);
        gpu.run(5s, idleDesktop);
        EXPECT_EQ(gpu.run(5s, idleDesktop).yielding, 0);
    });
}

TEST(SpotCheckFilter, RaisesNoAlarmUntilANewDispatchHasEnded)
{
    SpotCheckFilter filter;
    const Instant start{1h};
    const SpotCheckFilter::Sample blaming{.spotted = 0.9, .busy = 0.5, .hasCompany = true};
    filter.noteDispatch({start - 1min, start}, false);
    EXPECT_EQ(filter.update(start, blaming), 0);
    EXPECT_EQ(filter.update(start + 500ms, blaming), 0);
    filter.noteDispatch({start + 500ms, start + 550ms}, false);
    EXPECT_GT(filter.update(start + 600ms, blaming), 0);
}

TEST(Slowdown, OneStallIsNoneButTwoSlowLaunchesAre)
{
    Slowdown slowdown;
    const auto isSeenAfter = [&](int launches, Duration each) {
        while (launches-- > 0)
            slowdown.note(each);
        return slowdown.isSeen();
    };
    EXPECT_FALSE(isSeenAfter(20, 50ms));
    EXPECT_FALSE(isSeenAfter(1, 5s));
    EXPECT_FALSE(isSeenAfter(20, 50ms));
    EXPECT_TRUE(isSeenAfter(2, 65ms));
    EXPECT_FALSE(isSeenAfter(200, 65ms));
}

} // namespace
} // namespace leash::test
