#include "core/cap/board/Throttle.h"
#include "core/monitor/keeper/CapKeeper.h"
#include "core/monitor/sensors/Telemetry.h"
#include "tests/monitor/Emulated.h"
#include "tests/support/Sandbox.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <umockdev.h>
#include <unistd.h>

namespace leash::test {
namespace {

/// A machine whose /sys, /dev and udev are umockdev's.
class EmulatedCards : public testing::Test {
protected:
    static constexpr auto pci = "0000:0c:00.0";
    static constexpr auto device = "/sys/devices/pci0000:00/0000:0c:00.0";
    const std::string card = std::string(device) + "/drm/card0";

    EmulatedCards()
    {
        emulatedAmdgpu = {};
        emulatedNvml = {};
    }
    ~EmulatedCards() override { g_object_unref(m_testbed); }

    void plugIn(std::string_view driver)
    {
        constexpr auto description = R"(P: {0}
E: SUBSYSTEM=pci
E: DRIVER={1}
E: PCI_ID=1002:73BF
E: PCI_SLOT_NAME={2}
A: vendor=0x1002
A: device=0x73bf
A: subsystem_vendor=0x1002
A: subsystem_device=0x0e3a
A: power/runtime_status=active
A: power/control=on

P: {0}/drm/card0
E: SUBSYSTEM=drm
L: device=../../../{2}

P: {0}/drm/renderD128
N: dri/renderD128=00
E: SUBSYSTEM=drm
E: DEVNAME=/dev/dri/renderD128
A: dev=226:128
L: device=../../../{2}
)";
        const auto text = fmt::format(description, std::string_view(device).substr(4), driver, pci);
        ASSERT_TRUE(umockdev_testbed_add_from_string(m_testbed, text.c_str(), nullptr));
    }

    void set(const char* attribute, const char* value)
    {
        umockdev_testbed_set_attribute(m_testbed, device, attribute, value);
    }

    void announce(const std::map<std::string, std::string>& properties)
    {
        for (const auto& [name, value] : properties)
            umockdev_testbed_set_property(m_testbed, card.c_str(), name.c_str(), value.c_str());
        umockdev_testbed_uevent(m_testbed, card.c_str(), "change");
    }

    /// This process, as a job on the card.
    Board::SeatClaim startJob(JobId id)
    {
        auto claim = board.claimSeat(id, Cap::off()).value();
        board.seat(claim.seat).status.update(0, [&](JobStatus& status) {
            status = {.pid = getpid(), .device = board.addDevice(pci)};
        });
        return claim;
    }

    Reading readAfter(Telemetry& telemetry, Duration time) { return telemetry.sample(now += time).front().reading; }

    const Sandbox sandbox;
    Board board;
    Instant now = Clock::now();

private:
    UMockdevTestbed* m_testbed = umockdev_testbed_new();
};

TEST_F(EmulatedCards, LibdrmFillsWhatSysfsLacksAndFailsWithGaps)
{
    plugIn("amdgpu");
    set("gpu_busy_percent", "12");
    Telemetry telemetry(board);
    EXPECT_EQ(telemetry.cards().front().name, "AMD Radeon RX 6900 XT");
    const auto reading = readAfter(telemetry, 1s);
    EXPECT_EQ(reading.busyPercent, 12);
    EXPECT_EQ(reading.powerW, 142);
    EXPECT_EQ(reading.clockMhz, 2100);
    EXPECT_EQ(reading.temperatureC(), 61);
    EXPECT_EQ(reading.vramTotalBytes, 16ULL << 30);

    emulatedAmdgpu.isFailing = true;
    const auto failed = readAfter(telemetry, 1s);
    EXPECT_FALSE(failed.powerW || failed.clockMhz || failed.temperatureC() || failed.vramUsedBytes || failed.reset);
}

TEST_F(EmulatedCards, AResetIsToldOnceWithTheJobThatItEnded)
{
    plugIn("amdgpu");
    Telemetry telemetry(board);
    auto job = std::optional(startJob(JobId{7}));
    EXPECT_FALSE(readAfter(telemetry, 1s).reset);
    job.reset();
    ++emulatedAmdgpu.resets;
    const auto reset = readAfter(telemetry, 1s).reset.value();
    EXPECT_THAT(reset.cause, testing::HasSubstr("memory was lost"));
    EXPECT_EQ(reset.jobs, std::vector{JobId{7}});

    announce({{"WEDGED", "none"}});
    EXPECT_FALSE(readAfter(telemetry, 1s).reset);
    EXPECT_FALSE(readAfter(telemetry, 10s).reset);
    ++emulatedAmdgpu.resets;
    EXPECT_THAT(readAfter(telemetry, 1s).reset.value().jobs, testing::IsEmpty());
}

TEST_F(EmulatedCards, UdevTellsOfResets)
{
    plugIn("i915");
    Telemetry telemetry(board);
    announce({{"HOTPLUG", "1"}});
    EXPECT_FALSE(readAfter(telemetry, 1s).reset);
    announce({{"RESET", "1"}});
    EXPECT_TRUE(readAfter(telemetry, 1s).reset);
    announce({{"WEDGED", "rebind"}, {"PID", "42"}, {"TASK", "game"}});
    EXPECT_EQ(readAfter(telemetry, 10s).reset.value().cause,
              "the card is wedged and needs: rebind; it blames game (pid 42)");
}

TEST_F(EmulatedCards, ASleepingCardIsNotTouched)
{
    plugIn("amdgpu");
    set("power/runtime_status", "suspended");
    Telemetry telemetry(board);
    EXPECT_EQ(readAfter(telemetry, 1s).state, CardState::Asleep);
    EXPECT_EQ(emulatedAmdgpu.calls, 0);
    set("power/runtime_status", "active");
    EXPECT_EQ(readAfter(telemetry, 1s).powerW, 142);
}

TEST_F(EmulatedCards, NvmlIsLeftClosedWhileItsCardSleepsOrRests)
{
    plugIn("nvidia");
    set("power/control", "auto");
    set("power/runtime_status", "suspended");
    Telemetry telemetry(board);
    readAfter(telemetry, 1s);
    EXPECT_EQ(emulatedNvml.calls, 0);
    set("power/runtime_status", "active");
    EXPECT_EQ(readAfter(telemetry, 1s).powerW, 88.5);
    EXPECT_EQ(readAfter(telemetry, 3s).state, CardState::Resting);
    EXPECT_EQ(emulatedNvml.sessions, 0);
}

TEST_F(EmulatedCards, NvmlTellsOfProcessesThrottlingAndResets)
{
    emulatedNvml = {.cards = 1, .pid = 4242, .throttleReasons = 0x25, .xid = 13};
    Telemetry telemetry(board);
    EXPECT_EQ(telemetry.cards().front().pci, "0000:cb:00.0");
    const auto reading = readAfter(telemetry, 1s);
    EXPECT_EQ(reading.remark(), "throttled: power, thermal");
    EXPECT_EQ(reading.processes.at(0).memoryBytes, 1 << 30);
    EXPECT_EQ(reading.othersPercent, 40);
    EXPECT_FALSE(reading.reset);
    emulatedNvml.xid = 109;
    EXPECT_THAT(readAfter(telemetry, 1s).reset.value().cause, testing::StartsWith("Xid 109"));
}

TEST_F(EmulatedCards, OurJobIsNeverCountedAmongOthers)
{
    plugIn("nvidia");
    const auto job = startJob(JobId{3});
    emulatedNvml.pid = getpid();
    Telemetry telemetry(board);
    const auto reading = readAfter(telemetry, 1s);
    EXPECT_EQ(reading.processes.at(0).job, JobId{3});
    EXPECT_EQ(reading.othersPercent, 0);

    // As in a container, where NVML knows us by another pid.
    ++emulatedNvml.pid;
    EXPECT_EQ(readAfter(telemetry, 1s).othersPercent, std::nullopt);
}

TEST_F(EmulatedCards, TheKeeperLowersTheCapForACeilingAndLiftsItAfter)
{
    plugIn("amdgpu");
    const auto job = startJob(JobId{1});
    Throttle throttle(board, job.seat, job.seat, board.addDevice(pci), 2ms);
    const CapKeeper keeper(board, job.seat);
    const auto inForce = [&] {
        throttle.request(Clock::now(), 0ns);
        return board.ledgerOf(pci).capInForce(Clock::now());
    };
    board.changeLimits(pci, [](CapLimits& limits) { limits = {.floor = Cap::nearest(60), .powerW = 20}; });
    EXPECT_TRUE(eventually([&] { return inForce() == CapInForce{Cap::nearest(60), CapReason::Power}; }));
    board.changeLimits(std::nullopt, [](CapLimits& limits) { limits.powerW.reset(); });
    EXPECT_EQ(inForce(), CapInForce{Cap::initial()});
}

} // namespace
} // namespace leash::test

int main(int argc, char** argv)
{
    // umockdev works only when it is preloaded, and after a sanitizer's runtime.
    if (const auto preloaded = leash::currentEnvironment()["LD_PRELOAD"];
        preloaded.find("umockdev") == std::string::npos) {
        setenv("LD_PRELOAD", (preloaded + " libumockdev-preload.so.0").c_str(), 1);
        execv("/proc/self/exe", argv);
    }
    testing::InitGoogleMock(&argc, argv);
    return RUN_ALL_TESTS();
}
