#include "core/base/Folders.h"
#include "core/base/Text.h"
#include "tests/support/RunTest.h"
#include "tests/support/Witness.h"

namespace leash::test {
namespace {

/// PoCL with the habits of other drivers; see tests/support/Habits.cpp.
class HabitsTest : public RunTest {
protected:
    void TearDown() override
    {
        for (const auto* name : {"OPENCL_LAYERS", "OPENCL_HABITS", "WITNESS_LOG"})
            unsetenv(name);
    }

    /// The first layer is nearest to the driver.
    static void adopt(const char* habits)
    {
        const auto layers = folders::helper("libwitness.so").string() + ':' + folders::helper("libhabits.so").string();
        setenv("OPENCL_LAYERS", layers.c_str(), 1);
        setenv("OPENCL_HABITS", habits, 1);
    }

    static Words loadOf(std::string_view pattern)
    {
        Words words{besideUs("gpuleash-load"), "rounds=8000"};
        for (const auto word : split(pattern, ' '))
            words.emplace_back(word);
        return words;
    }
};

class EachDriver : public HabitsTest, public testing::WithParamInterface<const char*> {
protected:
    EachDriver() { adopt(GetParam()); }
};

constexpr std::array driverNames{"Rocm", "OlderRocm", "Rusticl", "Nvidia"};
INSTANTIATE_TEST_SUITE_P(Habits, EachDriver,
                         testing::Values("two-clocks,locked-reads", "two-clocks,no-overlap",
                                         "blocking-queries,no-overlap", "switch"),
                         [](const auto& each) { return driverNames.at(each.index); });

TEST_P(EachDriver, ProgramsEndWithTheSameResults)
{
    for (const auto* scenario : {"waysToWait", "threads"}) {
        SCOPED_TRACE(scenario);
        EXPECT_THAT(expectSame(client(scenario)).errors, testing::Not(HasSubstr("habits:")));
    }
    // A small read straight after a launch that is cut.
    const Words reads{besideUs("gpuleash-workloads"), "reads", "16", "40", "20"};
    expectFullyProtected(expectSame(reads));
}

TEST_P(EachDriver, TheCapHolds)
{
    constexpr double cap = 0.15;
    constexpr double slice = 0.002;
    setenv("WITNESS_LOG", "witness.log", 1);
    for (const auto* pattern : {"launches=400 wait=read", "launches=1400 costs=jump period=1000",
                                "launches=200 queues=2 burst=20 wait=event", "launches=8 rounds=200000 wait=read"}) {
        SCOPED_TRACE(pattern);
        fs::remove("witness.log");
        const auto outcome = run({"--cap", "15", "--slice", "2ms"}, loadOf(pattern));
        ASSERT_EQ(outcome.status, 0) << outcome.errors;
        EXPECT_THAT(outcome.errors, testing::Not(HasSubstr("habits:")));
        const auto seen = Witnessed::in("witness.log");
        EXPECT_GT(seen.busy, 10 * slice) << "too little work to tell from";
        EXPECT_LT(seen.busy, cap * (1.15 * seen.elapsed + 0.1) + 3 * slice + 2 * seen.longest) << outcome.errors;
    }
}

TEST_P(EachDriver, AJobIsExactAndEndsUnderAuto)
{
    expectExact(casesFolder / "exact/early_return.toml", {"--cap", "auto"});
}

TEST_F(HabitsTest, ProfilingIsOnOnlyForLaunchesThatAreTimed)
{
    adopt("switch");
    const auto outcome = run({}, {besideUs("gpuleash-workloads"), "tiny", "16", "0", "20000"});
    EXPECT_EQ(outcome.report.at("clock"), "device");
    EXPECT_THAT(outcome.errors, HasSubstr("profiling off\nprofiling on\nprofiling off\n"));
    EXPECT_EQ(outcome.report.at("kernels").at(0).at("launches"), 20000);
}

TEST_F(HabitsTest, AProgramMaySwitchProfilingItself)
{
    adopt("switch");
    const auto outcome = expectSame(client("switchesProfiling"));
    EXPECT_EQ(outcome.output, "off: -7\non: 0\noff: -7\non: 0\n");
    EXPECT_EQ(outcome.report.at("clock"), "device");
}

TEST_F(HabitsTest, RocmTakesOurOptionsAndLargeRequiredGroups)
{
    adopt("rocm-limits");
    const auto* kernel = "kernel __attribute__((reqd_work_group_size(512, 1, 1))) void k(global uint *v) { TYPE x = 3; "
                         "v[get_global_id(0)] = x; }";
    const auto outcome = job(
        makeJob(kernel, "options = '-D \"TYPE=unsigned int\"'\nglobal = 512\n[args]\nv = { count = 512, expect = 3 }"));
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    const auto unrequired =
        job(makeJob("kernel void k(global uint *v) {}", "global = 512\nlocal = 512\n[args]\nv = { count = 512 }"));
    EXPECT_THAT(unrequired.errors, HasSubstr("allows 256"));
}

TEST_F(HabitsTest, AKernelWithImagesGetsTheLocalSizeThatRocmWouldChoose)
{
    adopt("rocm-limits");
    const auto outcome = expectSame(client("imageGroups"));
    EXPECT_EQ(outcome.output, "reads: 16\nwrites: 8\n");
    expectFullyProtected(outcome);
}

} // namespace
} // namespace leash::test
