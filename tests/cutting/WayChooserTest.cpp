#include "core/cutting/sizing/WayChooser.h"

#include <gtest/gtest.h>

namespace leash {
namespace {

const DeviceInfo desktopCard{.type = DeviceType::Gpu, .vendorId = 0x1002, .computeUnits = 60, .clockMhz = 2000};

/// A kernel with one loop, whose bound is its first argument.
Analysis looping(double operations, double accesses)
{
    const auto timesBound = [](double each) {
        return Formula{Formula::Kind::Product, 0, {{.number = each}, {Formula::Kind::Argument, 0}}};
    };
    return {.work = timesBound(operations), .accesses = timesBound(accesses), .longLoop = SourceLine{}};
}

Forecast forecastOf(const Analysis& kernel, std::uint64_t groups, double rounds, const DeviceInfo& device = desktopCard)
{
    return Forecast::of({.geometry = {.global = {256 * groups, 1, 1}, .local = {256, 1, 1}}, .scalars = {{0, rounds}}},
                        kernel, device);
}

struct Ways : testing::Test {
    Analysis kernel = looping(20, 0);
    WayChooser chooser{kernel, {}, 2ms};

    Way wayOf(std::uint64_t groups, double rounds, Duration slice = 2ms) const
    {
        return chooser.choose(forecastOf(kernel, groups, rounds), slice);
    }

    void launch(unsigned times, std::uint64_t groups, double rounds, Duration took)
    {
        for (unsigned i = 0; i < times; ++i)
            chooser.learn(forecastOf(kernel, groups, rounds), wayOf(groups, rounds), took, took);
    }
};

TEST_F(Ways, TheFirstRowThatAppliesIsTaken)
{
    EXPECT_EQ(wayOf(4096, 100).cut, Protection::Whole);
    EXPECT_EQ(wayOf(1 << 20, 100).cut, Protection::Range);
    EXPECT_EQ(wayOf(4096, 400'000).cut, Protection::Resumable);
    EXPECT_EQ(wayOf(1, 4e6).cut, Protection::Resumable);
}

TEST_F(Ways, BriefLaunchesSayNothingOfOneWithMoreRounds)
{
    launch(100, 4096, 1, 10us);
    EXPECT_EQ(wayOf(4096, 400'000).cut, Protection::Resumable);
    EXPECT_FALSE(wayOf(4096, 400'000).isTrusted);
}

TEST_F(Ways, ALaunchThatKeepsOutlastingItsForecastIsCut)
{
    launch(1, 4096, 100, 20ms);
    EXPECT_EQ(wayOf(4096, 100).cut, Protection::Whole);
    launch(1, 4096, 100, 20ms);
    EXPECT_EQ(wayOf(4096, 100).cut, Protection::Range);
    EXPECT_NEAR(wayOf(4096, 100).groups.first, 410, 5);
}

TEST_F(Ways, ALaunchOfTwoSlicesIsCutOnlyAsAHabit)
{
    launch(2, 4096, 1500, 4ms);
    EXPECT_EQ(wayOf(4096, 1500).cut, Protection::Whole);
    launch(6, 4096, 1500, 4ms);
    EXPECT_EQ(wayOf(4096, 1500).cut, Protection::Range);
    EXPECT_TRUE(wayOf(4096, 1500).isBearableUncut);
}

TEST_F(Ways, ALoopThatLeftEarlyNeverBuysALongWorstCase)
{
    launch(20, 1 << 16, 1000, 100us);
    const auto way = wayOf(1 << 16, 1000);
    EXPECT_EQ(way.cut, Protection::Range);
    EXPECT_LE(forecastOf(kernel, 1 << 16, 1000).worstCaseOf(way.groups.most.value()), 16ms);
}

TEST_F(Ways, AShorterSliceInForceCutsMore)
{
    EXPECT_EQ(wayOf(4096, 1500, 500us).cut, Protection::Range);
}

TEST_F(Ways, TheFinestSliceCutsEverything)
{
    EXPECT_EQ(WayChooser(kernel, {.finest = true}, 2ms).choose(forecastOf(kernel, 1, 1), 2ms).cut,
              Protection::Resumable);
}

TEST_F(Ways, ALongSliceDoesNotLetALaunchReachTheWatchdog)
{
    const auto second = forecastOf(kernel, 1 << 20, 1400);
    ASSERT_NEAR(toSeconds(second.worstCase()), 1, 0.1);
    EXPECT_EQ(WayChooser(kernel, {}, 500ms).choose(second, 500ms).cut, Protection::Range);
}

TEST(Forecast, WaitingOnMemoryCountsForMoreThanArithmetic)
{
    EXPECT_GT(forecastOf(looping(20, 2), 1, 1e4).worstCase(), 5 * forecastOf(looping(20, 0), 1, 1e4).worstCase());
}

TEST(Forecast, ACpuRunsAGroupsWorkItemsInTurn)
{
    const DeviceInfo cpu{.type = DeviceType::Cpu, .computeUnits = 8, .clockMhz = 2000};
    EXPECT_NEAR(toMilliseconds(forecastOf(looping(1, 0), 1, 1e5, cpu).worstCase()), 12.8, 0.01);
    EXPECT_NEAR(toMilliseconds(forecastOf(looping(1, 0), 16, 1e5, cpu).worstCase()), 25.6, 0.01);
}

struct Trusting : Ways {
    Trusting() { kernel.work.reset(); }
};

TEST_F(Trusting, IsEarnedByBriefLaunchesAndACostlyTwin)
{
    launch(7, 4096, 0, 2ms);
    EXPECT_EQ(wayOf(4096, 0).cut, Protection::Resumable);
    launch(1, 4096, 0, 2ms);
    launch(50, 4096, 0, 1ms);
    EXPECT_TRUE(wayOf(4096, 0).isTrusted);
    EXPECT_EQ(wayOf(4096, 0).cut, Protection::Whole);
    EXPECT_EQ(wayOf(1 << 16, 0).cut, Protection::Range);
    EXPECT_NEAR(wayOf(1 << 16, 0).groups.first, 8192, 5);
}

TEST_F(Trusting, DoesNotStretchASliceThatAutoHasShortened)
{
    launch(8, 4096, 0, 30ms);
    for (const unsigned trustedLaunches : {0, 20}) {
        launch(trustedLaunches, 4096, 0, 7ms);
        EXPECT_TRUE(wayOf(4096, 0).isTrusted);
        EXPECT_EQ(wayOf(4096, 0, 500us).cut, Protection::Resumable);
    }
    launch(1, 4096, 0, 3ms);
    EXPECT_TRUE(wayOf(4096, 0, 500us).isTrusted);
}

TEST_F(Trusting, IsNotGivenWhereTheTwinIsCheap)
{
    launch(8, 1 << 14, 0, 7ms);
    launch(3, 1 << 14, 0, 7ms);
    EXPECT_EQ(wayOf(1 << 14, 0).cut, Protection::Resumable);
}

TEST_F(Trusting, IsNotEarnedByLongGroups)
{
    launch(100, 60, 0, 20ms);
    EXPECT_EQ(wayOf(60, 0).cut, Protection::Resumable);
}

TEST_F(Trusting, IsLostForGoodByOneLongLaunch)
{
    launch(20, 4096, 0, 100us);
    ASSERT_TRUE(wayOf(4096, 0).isTrusted);
    launch(1, 4096, 0, 50ms);
    launch(1000, 4096, 0, 100us);
    EXPECT_EQ(wayOf(4096, 0).cut, Protection::Resumable);
}

TEST_F(Trusting, ThatAnEarlierRunGaveComesBackAfterOneBriefLaunch)
{
    launch(20, 4096, 0, 100us);
    KernelProfile profile;
    chooser.revise(profile);
    const auto forecast = forecastOf(kernel, 60, 0);
    for (const Duration took : {100us, 50'000us}) {
        WayChooser later(kernel, {}, 2ms, profile);
        const auto first = later.choose(forecast, 2ms);
        EXPECT_EQ(first.cut, Protection::Resumable);
        later.learn(forecast, first, took, took);
        EXPECT_EQ(later.choose(forecast, 2ms).isTrusted, took < 2ms);
    }
}

TEST_F(Trusting, IsEarnedOverSeveralShortRuns)
{
    KernelProfile profile;
    std::vector<bool> trusted;
    const auto forecast = forecastOf(kernel, 60, 0);
    for (int run = 0; run < 4; ++run) {
        WayChooser later(kernel, {}, 2ms, profile);
        for (int i = 0; i < 3; ++i) {
            const auto way = later.choose(forecast, 2ms);
            later.learn(forecast, way, 100us, 100us);
            trusted.push_back(way.isTrusted);
        }
        later.revise(profile);
    }
    EXPECT_EQ(trusted, (std::vector{false, false, false, false, false, false, false, false, true, false, true, true}));
}

TEST_F(Trusting, IsJudgedByWhatAKernelWouldTakeWithoutASlowTwin)
{
    launch(20, 60, 0, 30ms);
    EXPECT_FALSE(wayOf(60, 0).isTrusted);
    chooser.noteSlowdown(8);
    launch(20, 60, 0, 100ms);
    EXPECT_FALSE(wayOf(60, 0).isTrusted);
    launch(8, 60, 0, 30ms);
    EXPECT_TRUE(wayOf(60, 0).isTrusted);
    // Its own time gets no such allowance.
    launch(20, 60, 0, 30ms);
    EXPECT_FALSE(wayOf(60, 0).isTrusted);
}

TEST_F(Trusting, IsNeverGivenWhenStrict)
{
    WayChooser strict(kernel, {.strict = true}, 2ms);
    const auto forecast = forecastOf(kernel, 4096, 0);
    for (int i = 0; i < 100; ++i)
        strict.learn(forecast, strict.choose(forecast, 2ms), 100us, 100us);
    EXPECT_EQ(strict.choose(forecast, 2ms).cut, Protection::Resumable);
}

TEST_F(Trusting, NeverPartsGroupsThatWaitForEachOther)
{
    kernel.waitsForOtherGroups = SourceLine{};
    WayChooser waiting(kernel, {}, 2ms);
    const auto small = forecastOf(kernel, 4096, 0);
    for (int i = 0; i < 20; ++i)
        waiting.learn(small, waiting.choose(small, 2ms), 1ms, 1ms);
    EXPECT_EQ(waiting.choose(forecastOf(kernel, 1 << 16, 0), 2ms).cut, Protection::Resumable);
}

} // namespace
} // namespace leash
