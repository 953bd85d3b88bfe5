#include "core/base/Folders.h"
#include "tests/support/Sandbox.h"

#include <gmock/gmock.h>

#include <list>
#include <thread>

namespace leash::test {
namespace {

using testing::HasSubstr;

struct Commands : testing::Test, Sandbox {
    static Json firstCard(const fs::path& sysfs)
    {
        return gpuleash({"monitor", "--sysfs", sysfs, "--count", "1", "--interval", "10ms", "--format", "json"})
            .json()["devices"][0];
    }

    /// "verdict: text" for each check.
    static std::string doctorWith(const Environment& variables)
    {
        auto environment = variables;
        environment.merge(currentEnvironment());
        const auto result =
            capture({.program = program(), .arguments = {"doctor", "--json"}, .environment = environment}, "", 5min);
        const auto checks = Json::parse(result.output).at("checks");
        std::string lines;
        for (const auto& check : checks)
            lines += check["verdict"].get<std::string>() + ": " + check["text"].get<std::string>() + '\n';
        EXPECT_EQ(result.ending.value().code, dump(checks).find(R"("fault")") == std::string::npos ? 0 : 1);
        return lines;
    }
};

TEST_F(Commands, CapturedCardsReadAsExpectedInEveryKey)
{
    const auto captures = test::capturesOfRealCards();
    if (captures.empty())
        GTEST_SKIP() << "GPULEASH_CAPTURES is not set";
    const std::map<std::string, std::string> ourKeys{{"pci_slot", "pci"},
                                                     {"temps_c", "temperatures_c"},
                                                     {"sclk_mhz", "clock_mhz"},
                                                     {"sclk_dpm_mhz", "dpm_clock_mhz"}};
    for (const fs::path& card : fs::directory_iterator(captures)) {
        if (!fs::exists(card / "class"))
            continue;
        const auto read = firstCard(card);
        const auto expected = Json::parse(readFile(card / "expected.json"));
        for (const auto& [key, value] : expected.items())
            EXPECT_EQ(read.at(ourKeys.contains(key) ? ourKeys.at(key) : key), value) << card << key;
    }
}

TEST_F(Commands, OddNamesStayTextAndPassPromtool)
{
    const std::string name = "=a\"b\\c\td\ne\xff\033";
    for (const auto* number : {"0", "1"}) {
        const auto card = fs::path("sys/class/drm") / (std::string("card") + number) / "device";
        write(card / "uevent", std::string("DRIVER=amdgpu\nPCI_SLOT_NAME=0000:0c:00.") + number);
        write(card / "product_name", name);
        write(card / "hwmon/hwmon1/temp1_input", "50000");
    }
    write("proc/9/comm", name);
    write("proc/9/fdinfo/3", "drm-client-id:\t1\ndrm-pdev:\t0000:0c:00.0\ndrm-memory-vram:\t4 KiB\n");
    fs::create_directory("proc/9/fd");
    fs::create_symlink("/dev/dri/card0", "proc/9/fd/3");
    const Words monitor{"monitor", "--sysfs", "sys", "--proc", "proc", "--format"};

    gpuleash(monitor + Words{"prometheus", "--count", "2", "--interval", "10ms", "--output", "gpu.prom"});
    for (const auto& text : {readFile("gpu.prom"), gpuleash(monitor + Words{"prometheus"}).output}) {
        EXPECT_THAT(text, HasSubstr("ours=\"false\"} 4096\n"));
        const auto check = capture({.program = "promtool", .arguments = {"check", "metrics"}}, text, 1min);
        EXPECT_TRUE(check.ending.value().succeeded()) << check.errors;
    }
    const auto as = [&](const char* format) { return gpuleash(monitor + Words{format, "--count", "1", "--wide"}); };
    EXPECT_EQ(as("json").json()["devices"][0]["processes"][0]["vram_bytes"], 4096);
    EXPECT_THAT(as("csv").output, testing::AllOf(HasSubstr(",\"'=a\"\"b"), HasSubstr(",setting,awake,,0\n")));
    EXPECT_THAT(as("table").output, testing::Not(HasSubstr("\033")));
}

TEST_F(Commands, AutoAndItsLimitsAreStored)
{
    write(folders::config() / "caps.json", R"({"version": 1, "all": 40, "devices": {}})");
    EXPECT_EQ(gpuleash({"cap", "--json"}).json()["devices"][0]["cap_percent"], 40);
    gpuleash({"cap", "auto", "--floor", "25%", "--max-temp", "70C"});
    gpuleash({"cap", "--device", "0", "--max-power", "150 W"});
    gpuleash({"cap", "--max-temp", "off"});
    fs::remove_all(folders::runtime());
    EXPECT_THAT(gpuleash({"cap"}).output, HasSubstr(": cap auto, now 100 % (alone), floor 25 %, at most 150 W\n"));

    for (const auto& bad : {Words{"--floor", "0"}, Words{"--floor", "off"}, Words{"--max-temp", "hot"},
                            Words{"--max-power", "nan"}, Words{"--max-power", "1", "--job", "1"}})
        EXPECT_EQ(gpuleash(Words{"cap", "5"} + bad).status, 2) << bad[1];
    EXPECT_EQ(gpuleash({"cap", "--json"}).json()["devices"][0]["cap_setting"], "auto");
}

TEST_F(Commands, AJobUnderAutoYieldsTheCpuToBusyPrograms)
{
    const auto id = detach("sine-chain", {"--cap", "auto", "--set", "rounds=2000000000"});
    awaitDispatching(id);
    EXPECT_EQ(describe(id)["cap_setting"], "auto");
    std::list<Process> others;
    while (others.size() < std::thread::hardware_concurrency())
        others.emplace_back(Command{.program = "sh", .arguments = {"-c", "while :; do :; done"}});
    EXPECT_TRUE(eventually([&] { return describe(id)["cap_percent"] < 50; }));
    EXPECT_EQ(describe(id)["cap_reason"], "others");
}

TEST_F(Commands, DoctorPassesAGoodDeviceAndReadsTheJournal)
{
    const auto journal = write("bin/journalctl", R"(#!/bin/sh
echo 'Mon kernel: usb 1-1: reset high-speed USB device'
echo 'Tue kernel: NVRM: Xid (PCI:0000:cb:00): 13, pid=7, name=typo'
echo 'Wed kernel: NVRM: Xid (PCI:0000:cb:00): 109, pid=8, name=spin'
echo 'Thu kernel: amdgpu 0000:03:00.0: ring comp_1.0.0 timeout, signaled seq=5, emitted seq=6'
)");
    fs::permissions(journal, fs::perms::owner_all);
    const auto lines = doctorWith({{"PATH", (path() / "bin").string() + ':' + std::getenv("PATH")}});
    EXPECT_THAT(lines, HasSubstr("loop count, result and profiling times are right"));
    EXPECT_THAT(lines, HasSubstr("warning: 2 messages of a GPU hang"));
    EXPECT_THAT(lines, HasSubstr("name=spin"));
}

TEST_F(Commands, DoctorsReportHasATrialAndNothingPersonal)
{
    const auto outcome = gpuleash({"doctor", "--report", "report.json"});
    EXPECT_EQ(outcome.status, 0) << outcome.output;
    const auto text = readFile("report.json");
    const auto trial = Json::parse(text).at("trial");
    EXPECT_EQ(trial.at("exactness").at("n-body").at("same"), true);
    EXPECT_LT(trial.at("caps").at("a job at 25").at("share_percent"), 30);
    EXPECT_GT(trial.at("neighbour").at("auto").at("frames").at("count"), 0);
    EXPECT_THAT(text, testing::Not(testing::AnyOf(HasSubstr(path().string()), HasSubstr(GPULEASH_SOURCE))));
    EXPECT_EQ(gpuleash({"history", "--json"}).output.find("sine-chain"), std::string::npos);
    EXPECT_EQ(gpuleash({"doctor", "--report", "absent/report.json"}).output, "");
}

TEST_F(Commands, DoctorNamesWhatIsMissing)
{
    write("vendors/rusticl.icd", "libRusticlAbsent.so.1\n");
    write("lib/libOpenCL.so", "a loader of old");
    const auto lines = doctorWith(
        {{"OCL_ICD_VENDORS", path() / "vendors"}, {"RUSTICL_ENABLE", ""}, {"LD_LIBRARY_PATH", path() / "lib"}});
    EXPECT_THAT(lines, HasSubstr("lib/libOpenCL.so ignores layers"));
    EXPECT_THAT(lines, HasSubstr("warning: libRusticlAbsent.so.1"));
    EXPECT_THAT(lines, HasSubstr("RUSTICL_ENABLE is not set"));
    EXPECT_THAT(lines, HasSubstr("fault: there is no OpenCL device"));
}

TEST_F(Commands, DoctorCatchesOldRusticlOnLlvmpipe)
{
    write("vendors/rusticl.icd", "libRusticlOpenCL.so.1\n");
    const auto lines = doctorWith({{"OCL_ICD_VENDORS", path() / "vendors"}, {"RUSTICL_ENABLE", "llvmpipe"}});
    if (lines.find("(rusticl 22.") == std::string::npos)
        GTEST_SKIP() << "Mesa 22's Rusticl is not installed";
    EXPECT_THAT(lines, HasSubstr("200,000 iterations ended after 65,535"));
    EXPECT_THAT(lines, HasSubstr("false profiling times"));
}

} // namespace
} // namespace leash::test
