#include "core/cutting/sizing/Limits.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace leash {
namespace {

/// One dispatch in which every group runs dry in one class, on a device that is full at 400 groups.
Duration burn(FuelSizer& sizer, unsigned loopClass, double secondsPerIteration)
{
    const auto size = sizer.sizeFor(sizer.width());
    const auto took = fromSeconds(std::max(size.load, 400U) * size.iterations[loopClass] * secondsPerIteration) + 10us;
    pool::Tally tally{.active = size.load, .suspended = size.load, .dryClasses = 1U << loopClass};
    tally.drySamples = tally.sampledGroups();
    sizer.learn(size, tally, took);
    return took;
}

const FuelSizer::Limits gpu{2ms, 100, 3200, 25600};

TEST(FuelSizer, FillsTheDeviceAndReachesTheSliceFromBelow)
{
    FuelSizer sizer(gpu, {20});
    Duration took{};
    for (int i = 0; i < 20; ++i) {
        took = burn(sizer, 0, 3e-10);
        EXPECT_LE(took, 2100us);
    }
    EXPECT_GE(took, 1900us);
    EXPECT_EQ(sizer.width(), 3200);
}

TEST(FuelSizer, ACheapLoopEarnsNothingForTheNextOne)
{
    FuelSizer sizer(gpu, {20, 20});
    for (int i = 0; i < 30; ++i)
        burn(sizer, 0, 1e-14);
    EXPECT_LE(burn(sizer, 1, 1e-8), 2ms);
}

TEST(FuelSizer, GroupsThatFinishEarlyEarnNoFuel)
{
    FuelSizer sizer(gpu, {20});
    for (int i = 0; i < 30; ++i)
        sizer.learn(sizer.sizeFor(sizer.width()), {.active = sizer.width()}, 20us);
    EXPECT_EQ(sizer.width(), 25600);
    EXPECT_LE(burn(sizer, 0, 1e-8), 2ms);
}

TEST(FuelSizer, ShrinksAtOnce)
{
    FuelSizer sizer(gpu, {20});
    for (int i = 0; i < 20; ++i)
        burn(sizer, 0, 3e-10);
    burn(sizer, 0, 3e-9);
    EXPECT_LE(burn(sizer, 0, 3e-9), 2200us);
}

TEST(FuelSizer, FollowsTheSliceInForce)
{
    FuelSizer sizer(gpu, {20});
    for (int i = 0; i < 20; ++i)
        burn(sizer, 0, 3e-10);
    sizer.setSlice(500us);
    EXPECT_LE(burn(sizer, 0, 3e-10), 550us);
    sizer.setSlice(2ms);
    burn(sizer, 0, 3e-10);
    EXPECT_GE(burn(sizer, 0, 3e-10), 1800us);
}

TEST(FuelSizer, BriefGroupsOutgrowTheSlots)
{
    FuelSizer sizer({2ms, 100, 400, 400, 25600}, {20});
    for (int i = 0; i < 30; ++i)
        sizer.learn(sizer.sizeFor(sizer.width()), {.active = sizer.width()}, sizer.width() * 200ns);
    EXPECT_GE(sizer.width() * 200ns, 1300us);
    EXPECT_LE(sizer.width() * 200ns, 2ms);
}

TEST(FuelSizer, AdvancesWhereSavingStateOutlastsTheSlice)
{
    FuelSizer sizer({2ms, 2, 2, 2, 2, 100'000}, {10});
    for (int i = 0; i < 30; ++i)
        sizer.learn(sizer.sizeFor(2), {.active = 2, .suspended = 2, .dryClasses = 1, .drySamples = 1}, 5ms);
    EXPECT_GE(sizer.sizeFor(2).iterations[0], 10'000);
}

TEST(FuelSizer, RecallsAnEarlierRunWithOneStepToSpare)
{
    FuelSizer earlier(gpu, {20});
    for (int i = 0; i < 20; ++i)
        burn(earlier, 0, 3e-10);
    FuelSizer sizer(gpu, {20});
    sizer.recall(earlier.memory());
    EXPECT_LE(burn(sizer, 0, 3e-10), 550us);
    EXPECT_GE(burn(sizer, 0, 3e-10), 1800us);
}

TEST(RangeSizer, FillsTheDeviceWithGroupsThatWaitOnMemory)
{
    for (const Duration latency : {1300us, 4000us}) {
        for (const std::uint64_t first : {1, 800}) {
            RangeSizer sizer({2ms, 100, 1'000'000, 800, first});
            std::uint64_t groups = 0;
            for (int i = 0; i < 100; ++i) {
                groups += sizer.groups();
                sizer.learn(sizer.groups(), sizer.groups(), latency * ((sizer.groups() + 799) / 800));
            }
            EXPECT_GE(groups, 100 * 650) << latency.count() << " from " << first;
        }
    }
}

TEST(RangeSizer, FollowsTheSliceInForce)
{
    RangeSizer sizer({2ms, 10, 1'000'000});
    for (int i = 0; i < 10; ++i)
        sizer.learn(sizer.groups(), sizer.groups(), sizer.groups() * 1us);
    sizer.setSlice(500us);
    EXPECT_NEAR(sizer.groups(), 500, 10);
}

TEST(RangeSizer, GrowsAtMostFourfoldToTheSlice)
{
    RangeSizer sizer({2ms, 10, 1'000'000});
    for (int i = 0; i < 10; ++i) {
        const auto groups = sizer.groups();
        sizer.learn(groups, groups, groups * 1us);
        EXPECT_LE(sizer.groups(), 4 * groups);
    }
    EXPECT_NEAR(sizer.groups(), 2000, 10);
}

TEST(RangeSizer, StaysWhereTimeStopsFalling)
{
    RangeSizer sizer({2ms, 10, 1'000'000});
    for (int i = 0; i < 20; ++i)
        sizer.learn(sizer.groups(), sizer.groups(), std::max<Duration>(25ms, sizer.groups() * 312us));
    EXPECT_GE(sizer.groups(), 80);
    EXPECT_LE(sizer.groups(), 100);
}

TEST(StateLimit, BoundsThePoolWhateverTheLaunch)
{
    const DeviceInfo device{
        .type = DeviceType::Gpu, .computeUnits = 60, .memoryBytes = 1 << 30, .largestBuffer = 1 << 28};
    const Geometry huge{.global = {1ULL << 40, 1, 1}, .local = {256, 1, 1}};
    EXPECT_LE(fuelLimits(device, huge, 100'000, 2ms, false).value().capacity * 100'000ULL, device.memoryBytes / 16);
    EXPECT_FALSE(fuelLimits(device, huge, 100'000, 2ms, true));
}

RC_GTEST_PROP(Boxes, CoverEveryGroupOnceInOrder, ())
{
    const auto side = rc::gen::inRange<std::uint64_t>(1, 7);
    const Size3 groups{*side, *side, *side};
    std::uint64_t next = 0;
    while (next < volumeOf(groups)) {
        const auto most = *rc::gen::inRange<std::uint64_t>(1, 80);
        const auto [first, size] = nextBox(groups, next, most);
        RC_ASSERT(volumeOf(size) >= 1U && volumeOf(size) <= most);
        for (std::uint64_t i = 0; i < volumeOf(size); ++i) {
            const auto row = (first[2] + i / size[0] / size[1]) * groups[1] + first[1] + i / size[0] % size[1];
            RC_ASSERT(row * groups[0] + first[0] + i % size[0] == next + i);
        }
        next += volumeOf(size);
    }
    RC_ASSERT(next == volumeOf(groups));
}

} // namespace
} // namespace leash
