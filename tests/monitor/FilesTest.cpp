#include "core/monitor/sensors/Telemetry.h"
#include "tests/support/Sandbox.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace leash::test {
namespace {

/// Stand-ins for /sys and /proc, and a clock that the test moves.
class Files : public testing::Test {
protected:
    const fs::path device = "sys/class/drm/card0/device";

    void addCard(std::string_view driver, const fs::path& folder = {}, std::string_view pci = "0000:03:00.0")
    {
        sandbox.write((folder.empty() ? device : folder) / "uevent",
                      fmt::format("DRIVER={}\nPCI_ID=1002:73BF\nPCI_SLOT_NAME={}\n", driver, pci));
    }

    void setClient(int pid, int descriptor, int client, std::string_view lines)
    {
        const fs::path process = fmt::format("proc/{}", pid);
        sandbox.write(process / "comm", fmt::format("p{}\n", pid));
        sandbox.write(process / fmt::format("fdinfo/{}", descriptor),
                      fmt::format("pos:\t0\ndrm-client-id:\t{}\ndrm-pdev:\t0000:03:00.0\n{}", client, lines));
        std::error_code exists;
        fs::create_directories(process / "fd");
        fs::create_symlink("/dev/dri/renderD128", process / fmt::format("fd/{}", descriptor), exists);
    }

    std::vector<CardSample> sampleAfter(Duration time)
    {
        if (!m_telemetry)
            m_telemetry.emplace(m_board, Roots{"sys", "proc"});
        return m_telemetry->sample(m_now += time);
    }
    Reading readAfter(Duration time) { return sampleAfter(time).at(0).reading; }

    const Sandbox sandbox;

private:
    Board m_board;
    std::optional<Telemetry> m_telemetry;
    Instant m_now{1h};
};

TEST_F(Files, AClientIsCountedOnceAndADroppedCounterIsHeld)
{
    addCard("amdgpu");
    const auto setTime = [&](int milliseconds) {
        const auto lines =
            fmt::format("drm-memory-vram:\t2 MiB\ndrm-resident-vram:\t2048 KiB\ndrm-memory-gtt: \t8 KiB\n"
                        "drm-engine-gfx:\t{0}000000 ns\ndrm-engine-dec:\t{0}000000 ns\n",
                        milliseconds);
        for (const auto& [pid, descriptor] : {std::pair{10, 3}, {10, 4}, {11, 3}})
            setClient(pid, descriptor, 1, lines);
    };
    setTime(1000);
    EXPECT_EQ(readAfter(0s).processes.at(0).busyPercent, std::nullopt);
    setTime(1300);
    const auto reading = readAfter(1s);
    ASSERT_EQ(reading.processes.size(), 1);
    EXPECT_EQ(reading.processes[0].name, "p10");
    EXPECT_EQ(reading.processes[0].memoryBytes, 2 << 20);
    EXPECT_EQ(reading.othersPercent, 30);
    setTime(900);
    EXPECT_EQ(readAfter(1s).othersPercent, 0);
    setTime(1400);
    EXPECT_EQ(readAfter(1s).othersPercent, 10);
    fs::remove_all("proc");
    EXPECT_THAT(readAfter(100ms).processes, testing::IsEmpty());
}

TEST_F(Files, XeCountsCyclesAndEnergy)
{
    addCard("xe");
    const auto setCounts = [&](int cycles, int total, const char* microjoules) {
        setClient(10, 3, 1,
                  fmt::format("drm-cycles-ccs:\t{0}\ndrm-total-cycles-ccs:\t{1}\ndrm-engine-capacity-ccs:\t4\n"
                              "drm-cycles-vcs:\t{0}\ndrm-total-cycles-vcs:\t{1}\ndrm-resident-system:\t4096\n",
                              cycles, total));
        sandbox.write(device / "hwmon/hwmon4/energy1_input", microjoules);
    };
    sandbox.write(device / "tile0/gt0/freq0/act_freq", "2400\n");
    sandbox.write(device / "tile0/gt0/freq0/throttle/status", "1\n");
    sandbox.write(device / "tile0/gt0/freq0/throttle/reason_pl2", "1\n");
    setCounts(0, 1000, "5000000");
    EXPECT_EQ(readAfter(0s).powerW, std::nullopt);
    setCounts(800, 2000, "45000000");
    const auto reading = readAfter(500ms);
    EXPECT_EQ(reading.busyPercent, 20);
    EXPECT_EQ(reading.processes.at(0).enginePercents.at("vcs"), 80);
    EXPECT_EQ(reading.processes.at(0).memoryBytes, 4096);
    EXPECT_EQ(reading.powerW, 80);
    EXPECT_EQ(reading.coreClockMhz(), 2400);
    EXPECT_EQ(reading.remark(), "throttled: power");
}

TEST_F(Files, NewProcessesAreFoundSoonAndOldOnesInTime)
{
    addCard("amdgpu");
    for (int pid = 1; pid <= 300; ++pid)
        fs::create_directories(fmt::format("proc/{}/fd", pid));
    readAfter(0s);
    setClient(299, 3, 1, "");
    setClient(2000, 3, 2, "");
    const auto countAfter = [&](int samples) {
        while (--samples > 0)
            readAfter(100ms);
        return readAfter(100ms).processes.size();
    };
    EXPECT_EQ(countAfter(11), 1);
    EXPECT_EQ(countAfter(30), 2);
}

TEST_F(Files, RocmProcessesHaveMemoryAndNoLoad)
{
    addCard("amdgpu");
    sandbox.write("sys/class/kfd/kfd/topology/nodes/1/gpu_id", "777\n");
    sandbox.write("sys/class/kfd/kfd/topology/nodes/1/properties", "location_id 768\ndomain 0\n");
    sandbox.write("sys/class/kfd/kfd/proc/10/vram_777", "5000\n");
    sandbox.write("sys/class/kfd/kfd/proc/11/vram_777", "0\n");
    setClient(10, 3, 1, "drm-memory-vram:\t1 KiB\n");
    readAfter(0s);
    const auto processes = readAfter(1s).processes;
    ASSERT_EQ(processes.size(), 1);
    EXPECT_EQ(processes[0].memoryBytes, 5000);
    EXPECT_EQ(processes[0].busyPercent, std::nullopt);
}

TEST_F(Files, AnIdleCardIsLeftAloneForLongEnoughToSleep)
{
    addCard("amdgpu");
    sandbox.write(device / "power/runtime_status", "active\n");
    sandbox.write(device / "power/control", "auto\n");
    sandbox.write(device / "power/autosuspend_delay_ms", "5000\n");
    const auto secondsUnread = [&](const char* busy) {
        sandbox.write(device / "gpu_busy_percent", busy);
        int longest = 0;
        for (int second = 0, run = 0; second < 80; ++second)
            longest = std::max(longest, run = readAfter(1s).busyPercent ? 0 : run + 1);
        return longest;
    };
    EXPECT_EQ(secondsUnread("60"), 0);
    EXPECT_THAT(secondsUnread("0"), testing::AllOf(testing::Gt(5), testing::Lt(10)));
    sandbox.write("sys/class/drm/card0-DP-1/enabled", "enabled\n");
    EXPECT_EQ(secondsUnread("0"), 0);
}

TEST_F(Files, CardsComeAndGo)
{
    addCard("amdgpu");
    sandbox.write(device / "gpu_busy_percent", "50");
    fs::create_directories(device / "hwmon/hwmon1/temp1_input");
    sandbox.write(device / "hwmon/hwmon1/power1_input", "nan");
    const auto first = readAfter(0s);
    EXPECT_TRUE(first.busyPercent && !first.temperatureC() && !first.powerW);

    fs::remove_all("sys");
    EXPECT_EQ(readAfter(1s).remark(), "gone");
    addCard("amdgpu", "sys/class/drm/card2/device");
    addCard("i915", "sys/class/drm/card1/device", "0000:00:02.0");
    const auto samples = sampleAfter(5s);
    ASSERT_EQ(samples.size(), 2);
    EXPECT_EQ(samples[0].card.driver, "i915");
    EXPECT_EQ(samples[1].reading.state, CardState::Awake);
}

TEST_F(Files, TheWatchdogFollowsTheKernelAndItsParameter)
{
    const auto watchdog = [&](const char* kernel, const char* parameter) {
        sandbox.write("proc/sys/kernel/osrelease", kernel);
        sandbox.write("sys/module/amdgpu/parameters/lockup_timeout", parameter);
        return watchdogOf({.driver = "amdgpu"}, {"sys", "proc"}).text;
    };
    EXPECT_EQ(watchdog("6.1.0-18-amd64", ""), "10 s for graphics, 1 min 0 s for compute");
    EXPECT_EQ(watchdog("6.18.2", ""), "10 s");
    EXPECT_EQ(watchdog("6.19-rc1", ""), "2.0 s");
    EXPECT_EQ(watchdog("7.0.1", ""), "2.0 s");
    EXPECT_EQ(watchdog("7.0.1", "30000"), "30 s");
    EXPECT_EQ(watchdog("6.17.0", "0,-1,0,0"), "10 s for graphics, off for compute");
}

std::string metricsTable(char format, char revision, std::size_t size, const std::map<std::size_t, char>& bytes)
{
    std::string table{static_cast<char>(size), static_cast<char>(size >> 8), format, revision};
    table.resize(size);
    for (const auto& [offset, byte] : bytes)
        table.at(offset) = byte;
    return table;
}

TEST_F(Files, AnApusMemoryIsMostlyGtt)
{
    addCard("amdgpu");
    for (const auto& [name, bytes] :
         {std::pair{"vram_used", "40"}, {"vram_total", "500"}, {"gtt_used", "12000"}, {"gtt_total", "16000"}})
        sandbox.write(device / fmt::format("mem_info_{}", name), bytes);
    setClient(10, 3, 1, "drm-memory-vram:\t4 MiB\ndrm-memory-gtt: \t12 GiB\ndrm-resident-gtt:\t12 GiB\n");
    const auto discrete = readAfter(0s);
    EXPECT_EQ(discrete.memoryUsedBytes(), 40);
    EXPECT_EQ(discrete.processes.at(0).gttBytes, 12ULL << 30);
    EXPECT_EQ(discrete.memoryOf(discrete.processes.at(0)), 4 << 20);

    sandbox.write(device / "gpu_metrics", metricsTable(2, 1, 120, {}));
    const auto apu = readAfter(1s);
    EXPECT_EQ(apu.memoryUsedBytes(), 12040);
    EXPECT_EQ(apu.memoryTotalBytes(), 16500);
    EXPECT_EQ(apu.memoryOf(apu.processes.at(0)), (12ULL << 30) + (4 << 20));
}

TEST_F(Files, EverySensorIsReadAndAStandInIsAGap)
{
    addCard("amdgpu");
    const auto readWith = [&](const std::map<std::string, std::string>& files) {
        for (const auto& [name, text] : files)
            sandbox.write(device / "hwmon/hwmon1" / name, text);
        return readAfter(3s);
    };
    sandbox.write(device / "gpu_metrics", metricsTable(1, 3, 120, {{10, 61}, {12, -1}, {13, -1}}));
    const auto real = readWith({{"power1_cap", "236000000"},
                                {"freq2_input", "456000000"},
                                {"temp1_input", "50000"},
                                {"temp1_label", "vram"},
                                {"temp2_input", "-5000"},
                                {"temp2_label", "vram"}});
    EXPECT_EQ(real.powerLimitW, 236);
    EXPECT_EQ(real.memoryClockMhz, 456);
    EXPECT_EQ(real.allTemperaturesC(), (std::map<std::string, double>{{"vram", 50}, {"vram 2", -5}, {"vr_gfx", 61}}));

    const auto none = readWith({{"power1_cap", "0"},
                                {"power1_average", "65535000"},
                                {"power1_input", "65535000000"},
                                {"freq1_input", "4294967295"},
                                {"freq2_input", "65535000000"},
                                {"fan1_input", "65535"},
                                {"temp1_input", "65535000"},
                                {"temp2_input", "511000"}});
    for (const auto& gap :
         {none.powerLimitW, none.powerW, none.clockMhz, none.memoryClockMhz, none.fanRpm, none.temperatureC()})
        EXPECT_EQ(gap, std::nullopt);
}

TEST(GpuMetricsTable, GivesReasonsForThrottling)
{
    const auto reasonsIn = [](const std::string& table, const std::string& before = "") {
        return GpuMetrics::parse(table, "").value().throttling(GpuMetrics::parse(before, ""));
    };
    using enum Throttling;
    EXPECT_EQ(reasonsIn(metricsTable(1, 3, 120, {{112, 1}, {114, 2}})), (std::set{Power, Current}));
    EXPECT_EQ(reasonsIn(metricsTable(1, 3, 120, {{6, 54}, {116, 0x10}})), std::set<Throttling>{});
    EXPECT_EQ(reasonsIn(metricsTable(1, 3, 120, {{6, 108}, {116, 0x10}})), std::set{Thermal});
    EXPECT_EQ(reasonsIn(metricsTable(2, 1, 120, {})), std::nullopt);
    EXPECT_EQ(reasonsIn(metricsTable(3, 0, 264, {{232, 5}, {248, 9}}), metricsTable(3, 0, 264, {{232, 5}})),
              std::set{Thermal});
}

TEST(GpuMetricsTable, RefusesWhatItDoesNotKnow)
{
    EXPECT_FALSE(GpuMetrics::parse(metricsTable(1, 9, 120, {}), ""));
    EXPECT_FALSE(GpuMetrics::parse(metricsTable(1, 3, 120, {}).substr(0, 60), ""));
    EXPECT_EQ(GpuMetrics::parse(metricsTable(1, 3, 20, {}), "").value().socketPowerW, std::nullopt);
    EXPECT_EQ(GpuMetrics::parse(metricsTable(1, 3, 120, {{16, -1}, {17, -1}}), "").value().activityRaw, std::nullopt);
}

TEST(Captures, LooseFilesReadAsExpected)
{
    const auto captures = test::capturesOfRealCards();
    if (captures.empty())
        GTEST_SKIP() << "GPULEASH_CAPTURES is not set";
    const auto tables = Json::parse(readFile(captures / "_gpu_metrics/expected.json"));
    for (const auto& [name, expected] : tables.items()) {
        const auto metrics = GpuMetrics::parse(readFile(captures / "_gpu_metrics" / name), "").value();
        EXPECT_EQ(Json(metrics.activityPercent), expected["activity_percent"]);
        EXPECT_EQ(Json(metrics.temperatureC), expected["temp_c"]);
        EXPECT_EQ(Json(metrics.socketPowerW), expected["socket_power_w"]);
        EXPECT_EQ(Json(fmt::format("{:#x}", metrics.throttleStatus.value())), expected["indep_throttle_status"]);
    }
    const auto client = [&](const char* name) { return Fdinfo::parse(readFile(captures / "_fdinfo" / name)).value(); };
    EXPECT_EQ(client("amdgpu-common-keys.txt").memoryBytes, 44564 << 10);
    EXPECT_EQ(client("amdgpu-legacy-keys.txt").engines.at("gfx").nanoseconds, 107322799);
    EXPECT_EQ(client("i915.txt").engines.at("video").capacity, 2);
    EXPECT_EQ(client("xe.txt").memoryBytes, 23992 << 10);
}

} // namespace
} // namespace leash::test
