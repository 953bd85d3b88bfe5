#include "core/wrap/Measurements.h"

#include <gtest/gtest.h>

namespace leash {
namespace {

struct MeasurementsTest : testing::Test {
    Measurements measurements{{.type = DeviceType::Gpu, .vendorId = 0x1002, .computeUnits = 60, .clockMhz = 2000}, 2ms};
    Extent usual{.items = 1e6, .groups = 4e3, .workPerItem = 5000};
};

TEST_F(MeasurementsTest, OnlyATrivialLaunchIsShortUnmeasured)
{
    EXPECT_TRUE(measurements.isShort({.items = 256, .groups = 1, .workPerItem = 10}));
    EXPECT_FALSE(measurements.isShort({.items = 1, .groups = 1, .workPerItem = 1e5}));
    EXPECT_FALSE(measurements.isShort({.items = 1e7, .groups = 4e4, .workPerItem = 10}));
}

TEST_F(MeasurementsTest, AMeasurementCoversOnlyWhatIsNoLarger)
{
    measurements.add(usual, 500us);
    EXPECT_TRUE(measurements.isShort(usual));
    EXPECT_TRUE(measurements.isShort({1e6, 4e3, 4000}));
    EXPECT_FALSE(measurements.isShort({1e6, 4e3, 5001}));
    EXPECT_FALSE(measurements.isShort({2e6, 4e3, 10}));
    EXPECT_FALSE(measurements.isShort({1e6, 1e6, 5000}));
}

TEST_F(MeasurementsTest, ALoopThatLeftEarlyProvesNothing)
{
    const Extent deep{1e6, 4e3, 1e7};
    measurements.add(deep, 100us);
    EXPECT_FALSE(measurements.isShort(deep));
}

TEST_F(MeasurementsTest, ALongLaunchDisprovesLargerOnes)
{
    measurements.add(usual, 500us);
    measurements.add({1e6, 4e3, 4000}, 30ms);
    EXPECT_FALSE(measurements.isShort(usual));
}

TEST(Measurements, ACpuRunsAGroupsWorkItemsInTurn)
{
    const Measurements cpu({.type = DeviceType::Cpu, .computeUnits = 8, .clockMhz = 3000}, 10ms);
    EXPECT_EQ(cpu.worstCase({.items = 16, .groups = 1, .workPerItem = 1e6}), 16ms);
    EXPECT_EQ(cpu.worstCase({.items = 16, .groups = 16, .workPerItem = 1e6}), 2ms);
}

} // namespace
} // namespace leash
