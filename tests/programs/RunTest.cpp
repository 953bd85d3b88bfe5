#include "tests/support/RunTest.h"
#include "core/base/Folders.h"
#include "core/base/Text.h"

#include <csignal>

namespace leash::test {
namespace {

using testing::Not;

struct Scenario : RunTest, testing::WithParamInterface<const char*> {};

TEST_P(Scenario, LooksTheSameToTheProgram)
{
    const auto finest = expectSame(client(GetParam()));
    expectFullyProtected(finest);
    EXPECT_GT(finest.report.at("dispatches"), 100);
}

INSTANTIATE_TEST_SUITE_P(Run, Scenario,
                         testing::Values("events", "userEvents", "outOfOrder", "overtakes", "threads", "memories",
                                         "linking", "rebuilds", "waysToWait", "forks", "finishesInExitHandler"),
                         [](const auto& test) { return test.param; });

TEST_F(RunTest, ErrorsAreTheDriversOwn)
{
    EXPECT_THAT(expectSame(client("errors")).output, HasSubstr("unset: -52"));
}

TEST_F(RunTest, AHeaderThatDriversCouldFindInTwoPlacesIsNotGuessed)
{
    write("step.h", "#define STEP 9\n");
    EXPECT_THAT(expectSame(client("rebuilds")).errors, HasSubstr("two headers named step.h"));
}

TEST_F(RunTest, TheAutomaticCapBindsIt)
{
    gpuleash({"cap", "off"});
    EXPECT_THAT(run({"--cap", "auto"}, client("races")).errors, HasSubstr("under the automatic cap"));
}

TEST_F(RunTest, ALaunchMayWaitForAnotherDevice)
{
    const auto outcome = expectSame(Words{"env", "POCL_DEVICES=pthread pthread"} + client("devices"));
    EXPECT_THAT(outcome.output, HasSubstr("result: 2 "));
    expectFullyProtected(outcome);
}

TEST_F(RunTest, CutsAPlainCProgramsSineChain)
{
    const auto outcome = expectSame({besideUs("gpuleash-workloads"), "chain", "64", "3000", "1"});
    EXPECT_EQ(outcome.protection(), "resumable");
    EXPECT_GE(outcome.report.at("dispatches"), 3000);
    EXPECT_THAT(outcome.errors, HasSubstr("longest"));
}

TEST_F(RunTest, ShortLaunchesGoAsTheyAre)
{
    const Words stream{besideUs("gpuleash-workloads"), "tiny", "64", "0", "5000"};
    const auto outcome = run({"--cap", "5"}, stream);
    EXPECT_EQ(outcome.output, natively(stream).output);
    EXPECT_EQ(outcome.report.at("kernels").at(0).at("launches"), 5000);
    EXPECT_EQ(outcome.report.at("builds").size(), 1) << "no twin was needed";
}

TEST_F(RunTest, HavingBeenShortProvesNothing)
{
    const auto outcome = run({"--slice", "1ms"}, client("cheapThenCostly"));
    EXPECT_EQ(outcome.output, natively(client("cheapThenCostly")).output);
    EXPECT_GT(outcome.report.at("dispatches"), 10);
}

TEST_F(RunTest, ACachedBinaryStaysProtected)
{
    const auto first = run({}, client("binaries"));
    const auto second = run({"--slice", "min"}, client("binaries"));
    EXPECT_EQ(second.protection(), "resumable");
    EXPECT_EQ(second.output, first.output);
    EXPECT_EQ(natively(client("binaries")).output, first.output);
}

TEST_F(RunTest, ABinaryNeverSeenIsPacedWhole)
{
    const auto native = natively(client("binaries"));
    const auto outcome = run({}, client("binaries"));
    EXPECT_EQ(outcome.output, native.output);
    EXPECT_EQ(outcome.protection(), "whole");
    EXPECT_THAT(outcome.errors, HasSubstr("mix_in: whole (it came as a binary whose source was never seen)"));
}

TEST_F(RunTest, WarnsBeforeAnUnboundedLoopGoesWhole)
{
    const auto outcome = run({"--protection", "whole", "--timeout", "20s"}, client("exitsInFlight"));
    EXPECT_THAT(outcome.errors, HasSubstr("warning: endless goes to the device whole"));
}

TEST_F(RunTest, AWarningIsGivenOnceForAllOfAProgramsProcesses)
{
    const auto errors =
        run({"--protection", "whole"},
            {"sh", "-c", R"("$@" && "$@")", "sh", besideUs("gpuleash-load"), "launches=1", "bounded=no"})
            .errors;
    ASSERT_THAT(errors, HasSubstr("warning:"));
    EXPECT_EQ(errors.find("warning:"), errors.rfind("warning:")) << errors;
}

TEST_F(RunTest, ExitsWithWorkInFlight)
{
    const auto outcome = run({}, client("exitsInFlight"));
    EXPECT_EQ(outcome.status, 7);
    EXPECT_EQ(outcome.report.at("status"), "failed");
    EXPECT_EQ(outcome.report.at("program_status"), 7);
}

TEST_F(RunTest, IsAJobLikeAnyOther)
{
    const auto process = startEndless({"--cap", "20"});
    EXPECT_TRUE(eventually([] { return describe("1").at("protection") == "resumable"; }));
    EXPECT_EQ(describe("1").at("name"), "gpuleash-client");
    EXPECT_EQ(describe("1").at("cap_percent"), 20);
    EXPECT_EQ(gpuleash({"pause", "1"}).status, 0);
    EXPECT_EQ(describe("1").at("status"), "paused");

    // It ignores SIGTERM, and is waiting to read what the launch writes.
    EXPECT_EQ(gpuleash({"cancel", "1"}).status, 0);
    EXPECT_EQ(process->wait().code, 130);
    EXPECT_EQ(describe("1").at("report").at("program_status"), 128 + SIGKILL);
    EXPECT_THAT(readFile("output"), Not(HasSubstr("half a result")));
}

TEST_F(RunTest, PassesSignalsOnAndDiesOfThem)
{
    const auto process = startEndless();
    process->signal(SIGALRM);
    EXPECT_EQ(process->wait().signal, SIGALRM);
    EXPECT_EQ(describe("1").at("report").at("program_status"), 128 + SIGALRM);
}

TEST_F(RunTest, ATimeoutStopsEveryDescendant)
{
    const auto outcome = run({"--timeout", "1s"}, {"sh", "-c", "(setsid sleep 600 & echo $!); sleep 600"});
    EXPECT_EQ(outcome.status, 124);
    EXPECT_EQ(outcome.report.at("status"), "timed-out");
    EXPECT_FALSE(fs::exists(fs::path("/proc") / trimmed(outcome.output)));
}

TEST_F(RunTest, PassesOnStreamsAndStatuses)
{
    const auto echo =
        capture({program(), {"run", "--", "sh", "-c", "cat; echo \"$1\" >&2; exit 5", "sh", "--cap"}}, "in", 1min);
    EXPECT_EQ(echo.output, "in");
    EXPECT_EQ(echo.ending.value().code, 5);
    EXPECT_THAT(echo.errors, testing::StartsWith("--cap\n"));
    EXPECT_THAT(echo.errors, HasSubstr("never attached"));

    EXPECT_EQ(run({}, {write("text", "")}).status, 126);
    const auto missing = run({}, {"no-such-program"});
    EXPECT_EQ(missing.status, 127);
    EXPECT_THAT(missing.errors, HasSubstr("cannot run no-such-program: not found"));
    EXPECT_EQ(gpuleash({"run"}).status, 2);
}

TEST_F(RunTest, AttachesPastALoaderThatIgnoresLayers)
{
    auto loader = readFile(folders::helper("loader") / "libOpenCL.so.1");
    for (std::size_t at = 0; (at = loader.find("OPENCL_LAYERS")) != std::string::npos;)
        loader[at] = 'X';
    write("cuda/libOpenCL.so", loader);
    write("cuda/libOpenCL.so.1", loader);
    const auto python =
        Words{"/usr/bin/python3", "-c",
              "import ctypes; ctypes.CDLL('libOpenCL.so').clGetPlatformIDs(0, None, (ctypes.c_uint * 1)())"};
    for (const auto& wrapped : {client("linking"), python}) {
        natively(
            Words{"env", "LD_LIBRARY_PATH=" + (path() / "cuda").string(), program(), "run", "--report", "r.json", "--"}
            + wrapped);
        EXPECT_EQ(Json::parse(readFile("r.json")).at("attached"), true) << wrapped[0];
    }
}

TEST_F(RunTest, TheLayerIsAQuietGuest)
{
    const auto layer = folders::helper("libgpuleash-layer.so");
    EXPECT_EQ(natively({"nm", "-D", "--defined-only", "--format=just-symbols", layer}).output,
              "clDeinitLayer\nclGetLayerInfo\nclInitLayer\nclInitLayerWithProperties\n");
    EXPECT_THAT(natively({"ldd", layer}).output,
                Not(testing::ContainsRegex("Qt|LLVM|clang|OpenCL|drm|udev|toml|muparser")));
}

TEST_F(RunTest, AFaultOfOurOwnLetsTheLaunchThrough)
{
    const Words damageCaps{"sh", "-c", R"(echo { >"$0" && exec "$@")", folders::config() / "caps.json"};
    const auto outcome = run({}, damageCaps + client("linking"));
    EXPECT_EQ(outcome.output, natively(client("linking")).output);
    EXPECT_THAT(outcome.errors, HasSubstr("had a fault of its own"));
}

/// Under the layer of tests/support/FaultyCompiler.cpp, which the user has set before `run`.
class FaultyCompilerRunTest : public RunTest {
protected:
    static Outcome runUnder(const Words& faults, const Words& options, const Words& wrapped = chain())
    {
        auto outcome =
            natively(Words{"env", "OPENCL_LAYERS=" + folders::helper("libfaulty-compiler.so").string()} + faults
                     + Words{program(), "run", "--report", "report.json"} + options + Words{"--"} + wrapped);
        outcome.report = Json::parse(readFile("report.json"));
        return outcome;
    }

    static Words chain() { return {besideUs("gpuleash-workloads"), "chain", "64", "3000", "1"}; }
};

TEST_F(FaultyCompilerRunTest, ATwinThatCrashesOrHangsStepsDown)
{
    for (const auto& fault : {Words{"OPENCL_FAULT=crash"}, Words{"OPENCL_FAULT=abort", "OPENCL_FAULT_AT=launch"},
                              Words{"OPENCL_FAULT=hang"}}) {
        const auto outcome =
            runUnder(fault + Words{"OPENCL_FAULT_IF=leash_control"}, {"--build-timeout", "8s", "--slice", "min"});
        EXPECT_EQ(outcome.output, natively(chain()).output) << outcome.errors;
        EXPECT_EQ(outcome.protection(), "range");
        EXPECT_THAT(outcome.errors, HasSubstr("its compiler"));
    }
}

TEST_F(FaultyCompilerRunTest, ATwinThatCannotBeLoadedStepsDown)
{
    // A twin comes to the program as a binary, so only the program's own kernel has a source.
    const auto outcome =
        runUnder({"OPENCL_FAULT=unloadable", "OPENCL_FAULT_AT=launch", "OPENCL_FAULT_UNLESS=void"}, {"--slice", "min"});
    EXPECT_EQ(outcome.output, natively(chain()).output) << outcome.errors;
    EXPECT_NE(outcome.protection(), "resumable");
    EXPECT_THAT(outcome.errors, HasSubstr("its first dispatch failed"));
}

TEST_F(FaultyCompilerRunTest, ATimeoutIsBelievedOnlyOnceItHasRecurred)
{
    const auto timeouts = [] {
        const auto outcome = runUnder({"OPENCL_FAULT=hang", "OPENCL_FAULT_IF=leash_control"},
                                      {"--build-timeout", "1s", "--slice", "min"});
        EXPECT_EQ(outcome.protection(), "range");
        return std::ranges::count_if(outcome.report.at("builds"),
                                     [](const Json& build) { return build.at("outcome") == "timeout"; });
    };
    EXPECT_EQ(timeouts(), 1);
    EXPECT_EQ(timeouts(), 1);
    EXPECT_EQ(timeouts(), 0);
}

TEST_F(FaultyCompilerRunTest, ATwinThatMayHaveKilledTheProgramIsNotUsedAgain)
{
    const Words crash{"OPENCL_FAULT=crash", "OPENCL_FAULT_AT=clSetKernelArg", "OPENCL_FAULT_AFTER=500",
                      "OPENCL_FAULT_LOG=faults.log"};
    const auto first = runUnder(crash, {"--slice", "min"});
    EXPECT_EQ(first.report.at("program_status"), 128 + SIGSEGV);
    EXPECT_THAT(
        first.errors,
        testing::AllOf(HasSubstr("chain: resumable (the program died while"), Not(HasSubstr("fully protected"))));

    const auto second = runUnder(crash, {"--slice", "min"});
    EXPECT_EQ(second.output, natively(chain()).output) << second.errors;
    EXPECT_EQ(second.protection(), "range");
    EXPECT_THAT(second.errors, HasSubstr("in an earlier run"));
}

TEST_F(FaultyCompilerRunTest, TheUsersLayerStaysNearerTheDriverInChildrenToo)
{
    const auto outcome = runUnder({}, {},
                                  {"/usr/bin/python3", "-c",
                                   "import ctypes, os; ctypes.CDLL('libOpenCL.so.1').clGetPlatformIDs(0, None, "
                                   "(ctypes.c_uint * 1)()); os.system('echo $OPENCL_LAYERS')"});
    EXPECT_THAT(outcome.output, testing::ContainsRegex("faulty-compiler.so:.*gpuleash-layer.so"));
}

TEST_F(FaultyCompilerRunTest, WarnsOfABuildThatDoesNotEnd)
{
    const auto outcome = runUnder({"OPENCL_FAULT=hang"}, {"--build-timeout", "100ms", "--timeout", "4s"});
    EXPECT_THAT(outcome.errors, HasSubstr("warning: one of the program's builds took over 100 ms"));
}

TEST_F(FaultyCompilerRunTest, AGuardedBuildGetsTheVariantThatWorks)
{
    const Words fault{"OPENCL_FAULT=crash", "OPENCL_FAULT_IF=mix_in", "OPENCL_FAULT_UNLESS=-cl-opt-disable"};
    const auto outcome = runUnder(fault, {"--guard-builds"}, client("events"));
    EXPECT_EQ(outcome.output, natively(client("events")).output) << outcome.errors;
    EXPECT_THAT(outcome.errors, HasSubstr("built with -cl-opt-disable, and may round differently"));
    expectFullyProtected(outcome);

    const auto again = runUnder(fault, {"--guard-builds"}, client("events"));
    ASSERT_FALSE(again.report.at("builds").empty());
    for (const auto& build : again.report.at("builds"))
        EXPECT_EQ(build.at("outcome"), "ok") << "the failures are remembered";
}

TEST_F(FaultyCompilerRunTest, LinkingIsGuardedToo)
{
    // Only the linked source is spaced like this.
    const auto outcome =
        runUnder({"OPENCL_FAULT=crash", "OPENCL_FAULT_IF=while ( rounds", "OPENCL_FAULT_UNLESS=-cl-opt-disable"},
                 {"--guard-builds"}, client("linking"));
    EXPECT_EQ(outcome.output, natively(client("linking")).output) << outcome.errors;
    EXPECT_THAT(outcome.errors, HasSubstr("built with -cl-opt-disable"));
    expectFullyProtected(outcome);
}

TEST_F(FaultyCompilerRunTest, AGuardedBuildThatCannotWorkFailsWithALog)
{
    const auto outcome =
        runUnder({"OPENCL_FAULT=crash", "OPENCL_FAULT_IF=mix_in"}, {"--guard-builds"}, client("events"));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.errors, HasSubstr("clBuildProgram: -11"));
    EXPECT_THAT(outcome.errors, HasSubstr("with -cl-opt-disable: the compiler crashed"));
}

TEST_F(RunTest, FindingsAreReportedAndStopNothing)
{
    for (int round = 0; round < 2; ++round) {
        const auto outcome = run({}, client("races"));
        EXPECT_EQ(outcome.status, 0);
        ASSERT_EQ(outcome.report.at("findings").size(), 1);
        EXPECT_EQ(outcome.report.at("findings").at(0).at("line"), 2);
        const std::string kernel = outcome.report.at("kernels").at(0).at("name");
        EXPECT_EQ(outcome.report.at("findings").at(0).at("kernel"), kernel);
        EXPECT_THAT(outcome.errors, testing::AllOf(HasSubstr(" in " + kernel + ": "), HasSubstr("[race]")));
    }
}

TEST_F(RunTest, OnlyTheFirstBuildsOfOneTextAreChecked)
{
    std::vector<int> lines;
    const auto outcome = run({}, client("racesInManyBuilds"));
    for (const auto& finding : outcome.report.at("findings"))
        lines.push_back(finding.at("line"));
    EXPECT_THAT(lines, testing::AllOf(testing::IsSupersetOf({1, 2}), testing::Each(testing::Le(8))));
}

} // namespace
} // namespace leash::test
