#include "core/cap/ledger/Ceilings.h"
#include "core/cap/ledger/DispatchTimer.h"
#include "tests/cap/SimulatedGpu.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

namespace leash::test {
namespace {

using Program = SimulatedGpu::Program;
constexpr Program nobody{};
constexpr Program game{4, 1ms, 16650us};
constexpr Program compositor{1, 300us, 16650us};
constexpr Program glutton{4, 2ms};

double slowdownOf(const Program& program, const SimulatedGpu::Result& result)
{
    return toSeconds(result.frameP99()) / toSeconds(program.frameAlone());
}

struct AutoCap : testing::Test, SimulatedGpu {
    AutoCap()
    {
        ledger.setCap(now, Cap::automatic());
        addJob();
    }
};

TEST_F(AutoCap, TakesAllOfAnIdleDesktopsDevice)
{
    for (const auto& program : {nobody, compositor, Program{1, 3ms, 100ms}, Program{1, 80ms, 1s}}) {
        const auto result = run(2s, program);
        EXPECT_GT(result.share(), 0.9);
        EXPECT_EQ(result.capChanges, 0);
    }
}

TEST_F(AutoCap, BacksOffHoldsSteadyAndRecovers)
{
    run(200ms, nobody);
    EXPECT_EQ(run(200ms, game).turns.size(), 1);
    run(1s, game);
    const auto beside = run(10s, game);
    EXPECT_LT(slowdownOf(game, beside), 1.4);
    EXPECT_GT(beside.share(), 0.5);
    EXPECT_EQ(beside.turns.size(), 0);
    EXPECT_LE(beside.capChanges, 2);

    EXPECT_EQ(run(2s, compositor).turns.size(), 1);
    EXPECT_GT(run(1s, compositor).share(), 0.95);
}

TEST_F(AutoCap, OneSlowFrameDoesNotLengthenThePause)
{
    run(2500ms, game);
    const double before = run(500ms, game).share();
    run(17ms, {9, 1ms, game.period});
    EXPECT_NEAR(run(500ms, game).share(), before, 0.04);
}

TEST_F(AutoCap, StandsAsideForFramesOfVaryingCost)
{
    const Program varying{4, 1ms, game.period, 0.5};
    run(1s, varying);
    const auto beside = run(10s, varying);
    EXPECT_LT(slowdownOf(varying, beside), 1.4);
    EXPECT_GT(beside.share(), 0.5);
    EXPECT_EQ(beside.turns.size(), 0);
}

TEST_F(AutoCap, SuitsOtherRhythms)
{
    for (const auto& program : {Program{2, 1ms, 6950us}, Program{10, 1ms, 16650us}, Program{1, 6ms, 33ms},
                                Program{6, 1ms, 33ms}, Program{12, 200us, 16650us}}) {
        run(1500ms, nobody);
        run(1s, program);
        const auto result = run(3s, program);
        const double left = 1 - toSeconds(program.frameAlone()) / toSeconds(program.period);
        SCOPED_TRACE(program.kernels);
        EXPECT_LT(result.frames.at(result.frames.size() / 2), program.frameAlone() + 2500us);
        EXPECT_GT(result.share(), left / 3);
        EXPECT_EQ(result.turns.size(), 0);
    }
}

TEST_F(AutoCap, NeverGoesUnderItsFloor)
{
    for (const int floor : {2, 10, 30, 45}) {
        ledger.setLimits(now, {Cap::nearest(floor)});
        run(2s, glutton);
        const auto result = run(3s, glutton);
        EXPECT_THAT(100 * result.share(), testing::AllOf(testing::Gt(0.95 * floor), testing::Lt(floor + 5)));
        EXPECT_GE(result.lowestCap.percent(), floor);
        EXPECT_EQ(result.turns.size(), 0);
    }
}

TEST_F(AutoCap, OurOwnJobsAreNotPressure)
{
    addJob();
    addJob();
    const auto alone = run(2s, compositor);
    EXPECT_EQ(alone.capChanges, 0);
    EXPECT_THAT(alone.shares, testing::Each(testing::DoubleNear(0.31, 0.02)));

    EXPECT_EQ(run(200ms, game).turns.size(), 1);
    run(1s, game);
    const auto beside = run(3s, game);
    EXPECT_LT(slowdownOf(game, beside), 1.6);
    EXPECT_THAT(beside.shares, testing::Each(testing::Gt(0.16)));
    EXPECT_EQ(run(2s, nobody).turns.size(), 1);
}

TEST(AutoCapOfAJob, LeavesOtherJobsAlone)
{
    SimulatedGpu gpu;
    gpu.addJob(true);
    gpu.addJob(false);
    EXPECT_EQ(gpu.run(1s, nobody).capChanges, 0);
    gpu.run(1s, glutton);
    const auto result = gpu.run(2s, glutton);
    EXPECT_LT(result.shares[0], 0.15);
    EXPECT_GT(result.shares[1], 0.35);
    EXPECT_EQ(gpu.ledger.capInForce(gpu.now), CapInForce{Cap::initial()});
}

/// As on a card that runs graphics beside compute, where no dispatch ever waits.
TEST_F(AutoCap, YieldsToWhatTheDriverCountsOfOthers)
{
    const auto shareBeside = [&](double others) {
        double share = 0;
        for (int sample = 0; sample < 20; ++sample) {
            ledger.noteOthers(now, others);
            share = run(100ms, nobody).share();
        }
        return share;
    };
    EXPECT_GT(shareBeside(0.05), 0.95);
    EXPECT_NEAR(shareBeside(0.4), 0.52, 0.06);
    EXPECT_NEAR(shareBeside(0.9), 0.1, 0.02);
    EXPECT_GT(shareBeside(0.05), 0.95);
}

TEST_F(AutoCap, AJobThatIsSettingItselfUpIsNotPressure)
{
    for (const bool mayBeOurs : {true, false}) {
        for (int dispatch = 0; dispatch < 50; ++dispatch, now += 2ms)
            ledger.noteDelay(now, {.slice = 2ms}, {.wait = {now - 1ms, now}, .mayBeOurs = mayBeOurs});
        EXPECT_EQ(ledger.capInForce(now).reason, mayBeOurs ? CapReason::Alone : CapReason::Others);
    }
}

/// A card that preempts lets others in during a long launch, unseen. Only a launch that is sent during a frame waits.
TEST(AutoCapOfLongLaunches, GoesByHowOftenTheyHaveToWait)
{
    for (const Duration launch : {12ms, 45ms, 90ms}) {
        SCOPED_TRACE(formatDuration(launch));
        Ledger ledger;
        Instant now{1h};
        std::mt19937 random;
        ledger.setCap(now, Cap::automatic());
        const auto shareBeside = [&](double chance, Duration wait, Duration duration) {
            const Ledger::Request request{0, launch, 2ms};
            Duration used{};
            for (const auto end = now + duration; now < end;) {
                const auto [reservation, askAgain] = ledger.reserve(now, request);
                const auto sent = std::exchange(now, askAgain);
                if (!reservation)
                    continue;
                const auto start = sent + (std::bernoulli_distribution(chance)(random) ? wait : 0ns);
                now = start + launch;
                used += ledger.settle(now, request, *reservation, sent, Usage::throughout({start, now}));
                ledger.noteDelay(now, request, {.wait = {sent, start}});
            }
            return toSeconds(used) / toSeconds(duration);
        };
        EXPECT_GT(shareBeside(0.15, 500us, 30s), 0.99);
        EXPECT_TRUE(ledger.paceFor(now, {.slice = 2ms}).isOneAtATime);
        shareBeside(0.5, 2ms, 25 * launch);
        EXPECT_NEAR(shareBeside(0.3, 2ms, 30s), 0.7, 0.05);
        shareBeside(0.15, 500us, 1s + 80 * launch);
        EXPECT_GT(shareBeside(0.15, 500us, 10s), 0.99);
    }
}

TEST(DispatchTimer, ADriverThatIsAlwaysSlowToStartCausesNoWait)
{
    DispatchTimer timer;
    auto waitOf = [&, sent = Instant{1h}](Duration untilStart, Duration untilFlushed = 0ns) mutable {
        sent += 10ms;
        const auto queued = sent.time_since_epoch();
        timer.place({sent, sent, sent + 9ms, sent + untilFlushed},
                    {{queued, queued + untilStart, queued + untilStart + 1ms}});
        return timer.lastWait();
    };
    EXPECT_EQ(waitOf(400us), 0ns);
    EXPECT_EQ(waitOf(1400us), 1ms);
    EXPECT_EQ(waitOf(5400us, 5ms), 0ns);
}

TEST(DispatchTimer, ASuspendBetweenTheDriversTwoClocksIsNoWait)
{
    DispatchTimer timer;
    auto waitOf = [&, sent = Instant{1h}](Duration suspended, Duration untilStart) mutable {
        sent += 10ms;
        const auto start = sent.time_since_epoch() + suspended + untilStart;
        const auto span = timer.place({sent, sent, sent + 9ms, sent}, {{sent.time_since_epoch(), start, start + 1ms}});
        EXPECT_LE(span.start, sent + untilStart);
        return timer.lastWait();
    };
    for (const Duration suspended : {0s, 3s, 7200s}) {
        for (int dispatch = 0; dispatch < 6; ++dispatch)
            EXPECT_LT(waitOf(suspended, 30us), 10us);
        EXPECT_NEAR(toMilliseconds(waitOf(suspended, 4030us)), 4, 0.04);
    }
    EXPECT_FALSE(timer.usesHostClock());
}

TEST(DispatchTimer, AGapThatFollowsEveryDispatchIsTheDriversOwn)
{
    DispatchTimer timer;
    auto delayOf = [&, end = Instant{1h}](Duration gap) mutable {
        const auto sent = end - 1ms;
        const auto start = end + gap;
        end = start + 2ms;
        timer.place({sent, sent, end, sent},
                    {{sent.time_since_epoch(), start.time_since_epoch(), end.time_since_epoch()}});
        return timer.lastWait() - timer.lastHandover();
    };
    delayOf(-1ms);
    EXPECT_EQ(delayOf(400us), 0ns);
    EXPECT_EQ(delayOf(400us), 0ns);
    EXPECT_EQ(delayOf(3400us), 3ms);
}

/// Its power is reported as a mean over a second, and its temperature in whole degrees.
struct HeatedCard {
    double idleW = 0;
    double fullW = 0;
    double secondsToHeat = 20;

    struct Trace {
        std::vector<double> watts;
        std::vector<double> degrees;
        CapInForce last;
    };

    Trace run(const CapLimits& limits, Duration duration) const
    {
        Ceilings ceilings({});
        Trace trace{std::vector(10, idleW), {40}};
        for (Instant now{}; now < Instant{duration}; now += 100ms) {
            const double load = trace.last.cap.fraction();
            trace.watts.push_back(std::lerp(idleW, fullW, load));
            trace.degrees.push_back(std::lerp(trace.degrees.back(), 40 + 50 * load, 0.1 / secondsToHeat));
            const double reported = std::accumulate(trace.watts.end() - 10, trace.watts.end(), 0.0) / 10;
            trace.last = ceilings.update(now, {std::round(trace.degrees.back()), reported}, limits, Cap::off());
        }
        return trace;
    }
};

TEST(Ceilings, HoldPowerWithinFivePercent)
{
    for (const auto& [card, watts] : {std::pair{HeatedCard{120, 600}, 250.0}, {{5, 300}, 60}, {{70, 250}, 220}}) {
        const auto trace = card.run({.powerW = watts}, 30s);
        EXPECT_THAT(std::vector(trace.watts.begin() + 80, trace.watts.end()),
                    testing::Each(testing::DoubleNear(watts, watts / 20)));
        EXPECT_EQ(trace.last.reason, CapReason::Power);
    }
}

TEST(Ceilings, HoldTemperatureWithinTwoDegrees)
{
    for (const double seconds : {3, 20, 60}) {
        const auto trace = HeatedCard{20, 300, seconds}.run({.temperatureC = 65}, 5min);
        EXPECT_LT(std::ranges::max(trace.degrees), 70) << seconds;
        EXPECT_THAT(std::vector(trace.degrees.begin() + 1200, trace.degrees.end()),
                    testing::Each(testing::DoubleNear(65, 2)));
    }
}

TEST(Ceilings, DoNotHoldBackACapThatIsRaised)
{
    Ceilings ceilings({});
    Instant now{};
    for (const auto cap : {Cap::nearest(20), Cap::nearest(20), Cap::initial()})
        EXPECT_EQ(ceilings.update(now += 100ms, {.powerW = 50}, {.temperatureC = 70, .powerW = 200}, cap),
                  CapInForce{});
}

TEST(Ceilings, StopAtTheFloorAndDoNothingWhenOutOfReach)
{
    const HeatedCard card{100, 300};
    EXPECT_EQ(card.run({.floor = Cap::nearest(15), .powerW = 50}, 30s).last.cap, Cap::nearest(15));
    EXPECT_EQ(card.run({.temperatureC = 110, .powerW = 400}, 30s).last, CapInForce{});
}

} // namespace
} // namespace leash::test
