#include "core/base/Folders.h"
#include "core/base/Text.h"
#include "tests/support/RunTest.h"

#include <csignal>

namespace leash::test {
namespace {

/// What holding a program back must not do to it, and what is said of it meanwhile.
class HoldingTest : public RunTest {
protected:
    static bool outputHas(std::string_view text) { return readFile("output").find(text) != std::string::npos; }

    /// The last number on the last whole line that gpuleash-load has printed.
    static int launchesSoFar()
    {
        const auto output = readFile("output");
        const auto lines = std::string_view(output).substr(0, output.rfind('\n'));
        return parseNumber<int>(lines.substr(lines.rfind(' ') + 1)).value_or(0);
    }
};

TEST_F(HoldingTest, ADriverWithOneThreadIsNotDeadlockedThroughItsCallbacks)
{
    for (const auto* scenario : {"launchesInCallback", "callbackWantsOurLock"}) {
        const auto wrapped = Words{"env", "POCL_MAX_PTHREAD_COUNT=1"} + client(scenario);
        const auto outcome = run({"--timeout", "3min"}, wrapped);
        EXPECT_EQ(outcome.status, 0) << scenario << outcome.errors;
        EXPECT_EQ(outcome.output, natively(wrapped).output);
    }
}

TEST_F(HoldingTest, AProgramMayClearItsEnvironment)
{
    // Without a PATH, PoCL can run only what it has compiled before, or what our helpers compile for it.
    const auto native = natively(client("binaries"));
    const auto outcome = run({"--slice", "min"}, client("clearsEnvironment"));
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_EQ(outcome.output, native.output);
    EXPECT_FALSE(fs::is_empty(folders::cache()));
    expectFullyProtected(outcome);
}

TEST_F(HoldingTest, AProgramThatEndsAbruptlyKeepsItsCounts)
{
    for (const auto* scenario : {"exitsAbruptly", "aborts"}) {
        const auto outcome = run({}, client(scenario));
        ASSERT_EQ(outcome.report.at("kernels").size(), 2);
        for (const auto& kernel : outcome.report.at("kernels")) {
            EXPECT_EQ(kernel.at("launches"), 10);
            EXPECT_GE(kernel.at("dispatches"), 10);
        }
        EXPECT_THAT(outcome.errors, HasSubstr("gpuleash: share "));
    }
}

TEST_F(HoldingTest, APauseHoldsEveryThreadAndBoundsWhatWaits)
{
    const auto process = start({"--quiet"}, client("triesItsLuck"));
    ASSERT_TRUE(eventually([] { return outputHas("ready") && describe("1").at("leashed") == true; }));
    gpuleash({"pause", "1"});
    write("go", "");
    EXPECT_EQ(process->wait().code, 0);
    EXPECT_THAT(readFile("output"), HasSubstr("completed: 0\n"));
    // It has let go of a user event without completing it, which is no reason to take in more.
    const auto output = readFile("output");
    EXPECT_LE(std::stoi(output.substr(output.rfind(' '))), 128);
}

TEST_F(HoldingTest, APauseEndsWithTheRunThatCouldHaveEndedIt)
{
    for (const auto* pattern : {"rounds=1", "rounds=3000000"}) {
        const auto process =
            start({"--cap", "20"},
                  {"sh", "-c", R"("$0" wait=finish $1 & echo $! >pid; wait)", besideUs("gpuleash-load"), pattern});
        ASSERT_TRUE(eventually([] { return launchesSoFar() > 0; }));
        gpuleash({"pause", "--all"});
        process->signal(SIGKILL);
        process->wait();
        EXPECT_TRUE(eventually([before = launchesSoFar()] { return launchesSoFar() > before + 2; }));
        kill(std::stoi(readFile("pid")), SIGKILL);
    }
}

TEST_F(HoldingTest, AProgramThatHasSentNothingIsShownAsNotLeashed)
{
    const auto process =
        start({"--cap", "20"},
              {"sh", "-c", R"(until [ -e go ]; do sleep 0.05; done; exec "$0" rounds=1)", besideUs("gpuleash-load")});
    ASSERT_TRUE(eventually([] { return !gpuleash({"jobs", "--json"}).json().at("jobs").empty(); }));
    EXPECT_THAT(gpuleash({"pause", "1"}).errors, HasSubstr("job 1 is not leashed"));
    const auto job = describe("1");
    EXPECT_EQ(job.at("leashed"), false);
    EXPECT_EQ(job.at("status"), "running");
    EXPECT_EQ(job.at("cap_percent"), 100);
    EXPECT_EQ(job.at("cap_setting"), 20);
    EXPECT_THAT(gpuleash({"jobs"}).output, testing::AllOf(HasSubstr("not leashed"), testing::Not(HasSubstr("20 %"))));

    write("go", "");
    EXPECT_TRUE(eventually([] { return describe("1").at("status") == "paused"; }));
    EXPECT_EQ(describe("1").at("cap_percent"), 20);
}

TEST_F(HoldingTest, PausingARunPausesWhatRunsInsideIt)
{
    const auto process = start({}, {program(), "job", makeEndlessJob()});
    ASSERT_TRUE(eventually([] { return gpuleash({"jobs", "--json"}).json().at("jobs").size() == 2; }));
    EXPECT_EQ(awaitDispatching("2").at("inside"), 1);
    EXPECT_TRUE(eventually([] { return describe("1").at("leashed") == true; }));
    gpuleash({"pause", "1"});
    EXPECT_EQ(describe("2").at("status"), "paused");
    gpuleash({"cancel", "1"});
    EXPECT_EQ(gpuleash({"wait", "2"}).status, 130);
}

TEST_F(HoldingTest, AJobTooShortToBeHeldIsNotSaidToBeUnderTheCap)
{
    const auto outcome = run({"--cap", "5"}, {besideUs("gpuleash-load"), "rounds=1", "launches=1"});
    EXPECT_EQ(outcome.report.at("too_short_for_cap"), true);
    EXPECT_THAT(outcome.errors, HasSubstr("too short a time to be held to the job's cap of 5 %"));
}

TEST_F(HoldingTest, AnInterruptedJobEndsTheShellLoopAroundIt)
{
    const auto output = memoryFile();
    Process job({.program = program(),
                 .arguments = {"job", makeEndlessJob()},
                 .descriptors = {{STDOUT_FILENO, output.number()}, {STDERR_FILENO, output.number()}}});
    ASSERT_TRUE(eventually([] { return !gpuleash({"jobs", "--json"}).json().at("jobs").empty(); }));
    job.signal(SIGINT);
    EXPECT_EQ(job.wait().signal, SIGINT);
    EXPECT_EQ(describe("1").at("status"), "cancelled");
}

TEST_F(HoldingTest, OutputThatIsStoredIsBounded)
{
    const auto file = makeJob(R"(kernel void k(int n) { for (int i = 0; i < n; i++) printf("%0200d\n", i); })",
                              "global = 1\n[args]\nn = 60_000");
    const auto stored = gpuleash({"wait", detach(file)}).output;
    EXPECT_LT(stored.size(), 9 << 20);
    for (const auto* part : {"0000001\n", "some is left out here", "0059999\n"})
        EXPECT_NE(stored.find(part), std::string::npos) << part;
    EXPECT_GT(job(file).output.size(), 60'000 * 201) << "but not what goes to a terminal";
}

} // namespace
} // namespace leash::test
