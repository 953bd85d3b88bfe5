#include "core/base/Text.h"
#include "tests/support/JobTest.h"

#include <csignal>

namespace leash::test {
namespace {

const Words smallChain{"--set", "n=256", "--set", "rounds=2000"};

TEST_F(JobTest, RunsABareKernelAndSavesCsv)
{
    write("my kernel.cl", "\xEF\xBB\xBFkernel void k(global int *v, int k) {\r\n v[get_global_id(0)] *= k; }\r\n");
    const auto outcome =
        job("my kernel.cl",
            {"--global", "3", "--set", "k=-2", "--set", "v={values=[1,2,3], save='v.csv'}", "--out", "new"});
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_EQ(readFile("new/v.csv"), "-2\n-4\n-6\n");
}

TEST_F(JobTest, ABareKernelIsToldOfAllThatItLacksWithACommandThatWorks)
{
    write("my kernel.cl",
          "kernel void k(global float *v, int width, int height, float2 by, local float *spare) {"
          " v[get_global_id(1) * width + get_global_id(0)] = by.x * SCALE * height; }");
    for (const auto& given : {Words{"-DSCALE=2"}, Words{"-DSCALE=2", "--global", "width,8", "--set", "height=8"}}) {
        const auto refused = job("my kernel.cl", given);
        EXPECT_EQ(refused.status, 2);
        EXPECT_THAT(refused.errors, testing::ContainsRegex("'v' .*'width' .*'by' .*'spare'"));
        const auto command = splitWords(refused.errors.substr(refused.errors.find("gpuleash job")));
        const auto outcome = gpuleash({command.begin() + 1, command.end()});
        EXPECT_EQ(outcome.status, 0) << refused.errors << outcome.errors;
    }
}

TEST_F(JobTest, AnOffsetShiftsTheIds)
{
    write("k.cl", "kernel void k(global int *v) { v[get_global_id(0) % 2] = get_global_id(0); }");
    EXPECT_EQ(job("k.cl", {"--global", "2", "--offset", "7", "--set", "v={count=2, save='v.csv'}"}).status, 0);
    EXPECT_EQ(readFile("v.csv"), "8\n7\n");
}

TEST_F(JobTest, EachFailureHasItsStatusAndAReport)
{
    const auto differs = job("sine-chain", smallChain + Words{"--set", "v.expect=7"});
    EXPECT_EQ(differs.status, 1);
    EXPECT_THAT(differs.errors, HasSubstr("v[0]"));
    for (const auto& options :
         {Words{"--cap", "0"}, Words{"--slice", "2"}, Words{"--set", "round=1"}, Words{"--device", "nonesuch"}}) {
        const auto outcome = job("sine-chain", options);
        EXPECT_EQ(outcome.status, 2) << options[0];
        EXPECT_EQ(outcome.report.at("status"), "failed");
    }
    EXPECT_EQ(gpuleash({"job"}).status, 2);
    EXPECT_EQ(gpuleash({"cancel", "999"}).status, 2);
}

TEST_F(JobTest, TheCapIsStoredAndNamedInTheSummary)
{
    EXPECT_EQ(gpuleash({"cap", "--json"}).json()["devices"][0]["cap_percent"], 90);
    gpuleash({"cap", "40%"});
    fs::remove_all(".xdg/RUNTIME_DIR");
    EXPECT_THAT(job("sine-chain", smallChain).output, HasSubstr("device cap of 40 %"));
    EXPECT_THAT(job("sine-chain", smallChain + Words{"--cap", "30"}).output, HasSubstr("job's cap of 30 %"));
}

TEST_F(JobTest, AJobCanBePausedCappedAndCancelled)
{
    const auto id = detach(makeEndlessJob());
    awaitDispatching(id);
    gpuleash({"pause", id});
    gpuleash({"cap", "20", "--job", id});
    EXPECT_EQ(describe(id)["status"], "paused");
    EXPECT_EQ(describe(id)["cap_percent"], 20);
    gpuleash({"resume", id});
    EXPECT_EQ(describe(id)["status"], "running");
    gpuleash({"cancel", id});
    EXPECT_EQ(gpuleash({"wait", id}).status, 130);
}

TEST_F(JobTest, AJobThatHasEndedDoesNotSpareTheOthersNamedWithIt)
{
    const auto running = detach(makeEndlessJob(), {"--queue"});
    const auto ended = detach(makeEndlessJob(), {"--queue"});
    const auto queued = detach(makeEndlessJob(), {"--queue"});
    gpuleash({"cancel", ended});
    const auto outcome = gpuleash({"cancel", running, ended, queued});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.errors, HasSubstr("job " + ended + " has already ended"));
    ASSERT_EQ(describe(queued)["status"], "cancelled");
    EXPECT_EQ(gpuleash({"wait", running}).status, 130);
}

TEST_F(JobTest, TheQueueGoesOnInOrderAfterACrash)
{
    const auto first = detach(makeEndlessJob(), {"--queue"});
    const auto held = detach("sine-chain", smallChain + Words{"--queue"});
    const auto last = detach("sine-chain", smallChain + Words{"--queue"});
    gpuleash({"pause", held});
    const int worker = awaitDispatching(first).at("pid");
    EXPECT_EQ(describe(last)["status"], "queued");

    kill(worker, SIGKILL);
    EXPECT_EQ(gpuleash({"wait", first}).status, 4);
    EXPECT_EQ(gpuleash({"wait", last}).status, 0);
    EXPECT_EQ(describe(held)["status"], "paused");
    gpuleash({"resume", held});
    EXPECT_EQ(gpuleash({"wait", held}).status, 0);
}

TEST_F(JobTest, AJobEndsWithTheCommandThatWaitsForIt)
{
    Process command({.program = program(), .arguments = {"job", makeEndlessJob()}});
    ASSERT_TRUE(eventually([] { return !gpuleash({"jobs", "--json"}).json()["jobs"].empty(); }));
    command.signal(SIGKILL);
    EXPECT_EQ(gpuleash({"wait", "1"}).status, 130);
}

TEST_F(JobTest, MonitorReadsAStandInForSysfs)
{
    const fs::path card = "sys/class/drm/card0/device";
    write(card / "uevent", "DRIVER=amdgpu\nPCI_ID=1002:73BF\nPCI_SLOT_NAME=0000:0c:00.0\n");
    write(card / "gpu_busy_percent", "655\n");
    write(card / "pp_dpm_sclk", "0: 500Mhz\n1: 848Mhz *\n");
    write(card / "hwmon/hwmon3/power1_input", "36500000\n");
    write(card / "hwmon/hwmon3/temp1_input", "56000\n");
    const Words monitor{"monitor", "--sysfs", "sys", "--count", "1", "--format"};

    const auto device = gpuleash(monitor + Words{"json"}).json()["devices"][0];
    EXPECT_TRUE(device["busy_percent"].is_null());
    EXPECT_EQ(device["clock_mhz"], 848);
    EXPECT_EQ(device["temperatures_c"]["temp1"], 56);
    EXPECT_THAT(gpuleash(monitor + Words{"csv"}).output, HasSubstr(",56,36.5,848,\n"));
    EXPECT_THAT(gpuleash(monitor + Words{"prometheus"}).output, HasSubstr("pci=\"0000:0c:00.0\"} 36.5\n"));

    write(card / "power/runtime_status", "suspended\n");
    EXPECT_TRUE(gpuleash(monitor + Words{"json"}).json()["devices"][0]["power_w"].is_null());
}

TEST_F(JobTest, CapturedCardsReadAsExpected)
{
    const auto captures = test::capturesOfRealCards();
    if (captures.empty())
        GTEST_SKIP() << "GPULEASH_CAPTURES is not set";
    for (const fs::path& card : fs::directory_iterator(captures)) {
        if (!fs::exists(card / "class"))
            continue;
        const auto expected = Json::parse(readFile(card / "expected.json"));
        const auto read =
            gpuleash({"monitor", "--sysfs", card, "--count", "1", "--format", "json"}).json()["devices"][0];
        for (const auto* key : {"driver", "busy_percent", "vram_used_bytes", "vram_total_bytes", "power_w", "fan_rpm"})
            EXPECT_EQ(read[key], expected[key]) << card << key;
        EXPECT_EQ(read["pci"], expected["pci_slot"]) << card;
        EXPECT_EQ(read["temperatures_c"], expected["temps_c"]) << card;
        EXPECT_EQ(read["clock_mhz"], expected["sclk_mhz"]) << card;
    }
}

} // namespace
} // namespace leash::test
