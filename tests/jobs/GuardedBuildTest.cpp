#include "core/base/Folders.h"
#include "core/kernel/model/BuildRetries.h"
#include "tests/support/JobTest.h"

namespace leash::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Not;

/// Jobs under the layer of tests/support/FaultyCompiler.cpp.
class GuardedBuildTest : public JobTest {
protected:
    ~GuardedBuildTest() override { breakCompiler({}); }

    static void breakCompiler(Environment settings)
    {
        if (!settings.empty())
            settings["LAYERS"] = folders::helper("libfaulty-compiler.so");
        for (const std::string name : {"LAYERS", "FAULT", "FAULT_AT", "FAULT_IF", "FAULT_UNLESS"}) {
            const auto variable = "OPENCL_" + name;
            settings.contains(name) ? setenv(variable.c_str(), settings[name].c_str(), 1) : unsetenv(variable.c_str());
        }
    }

    /// Its loop is at line 3. It needs a twin even to be cut by range.
    std::string makeLoopingJob() const
    {
        return makeJob(
            "kernel void k(global uint *v, uint n) {\n uint sum = 0;\n for (uint i = 0; i < n; i++) sum += i;\n"
            " v[get_group_id(0)] = sum; }",
            "global = 4\nlocal = 1\n[args]\nn = 5\nv = { count = 4, expect = 10 }");
    }

    /// These launches are too brief to be cut otherwise.
    Outcome finely(const std::string& file, const Words& options = {}) const
    {
        return job(file, Words{"--slice", "min"} + options);
    }

    static std::vector<std::string> attemptsOf(const Outcome& outcome)
    {
        std::vector<std::string> attempts;
        for (const auto& build : outcome.report.at("builds"))
            attempts.push_back(build.at("outcome").get<std::string>() + ' ' + build.at("step").get<std::string>());
        return attempts;
    }
};

TEST(BuildSteps, TurnUnrollingOffAndKeepTheLines)
{
    const auto at = [](BuildStep step) {
        return variantOf(step,
                         "# pragma unroll \\\n 4\nfor (;;) /* for */ __attribute__((opencl_unroll_hint(2)))\n"
                         "while (before) _Pragma(\"unroll\") for (;;) f(\"for\");",
                         {"-DN=1", "-O2"});
    };
    EXPECT_EQ(
        at(BuildStep::NoUnrolling).source,
        "\\\n\n_Pragma(\"unroll 1\") for (;;) /* for */ \nwhile (before)  _Pragma(\"unroll 1\") for (;;) f(\"for\");");
    EXPECT_THAT(at(BuildStep::O1).options, ElementsAre("-DN=1", "-O1"));
    EXPECT_THAT(at(BuildStep::NoOptimising).options, ElementsAre("-DN=1", "-cl-opt-disable"));
    EXPECT_EQ(at(BuildStep::NoOptimising).source, at(BuildStep::NoUnrolling).source);
}

TEST(BuildRetries, BelieveATimeoutForAnHourUnlessTheLimitIsRaised)
{
    FailedAttempt failure{.outcome = BuildOutcome::Timeout, .limit = 30s};
    EXPECT_TRUE(failure.wouldRecurWithin(30s));
    EXPECT_FALSE(failure.wouldRecurWithin(31s));
    failure.when -= 61min;
    EXPECT_FALSE(failure.wouldRecurWithin(30s));
    failure.outcome = BuildOutcome::Crash;
    EXPECT_TRUE(failure.wouldRecurWithin(31s));
}

TEST_F(GuardedBuildTest, ACrashIsRetriedByStepsAndTheStepIsRemembered)
{
    breakCompiler({{"FAULT", "crash"}, {"FAULT_UNLESS", "-cl-opt-disable"}});
    const auto first = finely(makeLoopingJob());
    ASSERT_EQ(first.status, 0) << first.errors;
    EXPECT_EQ(attemptsOf(first).front(), "crash as written");
    EXPECT_EQ(attemptsOf(first).back(), "ok with -cl-opt-disable");
    EXPECT_EQ(first.protection(), "resumable");
    EXPECT_THAT(first.output,
                AllOf(HasSubstr("with -cl-opt-disable"), HasSubstr("round differently"), HasSubstr("k.cl:3")));

    const auto second = finely("k.toml");
    EXPECT_THAT(attemptsOf(second), ElementsAre("ok with -cl-opt-disable"));
    EXPECT_THAT(second.output, HasSubstr("in an earlier run"));
}

TEST_F(GuardedBuildTest, WhenNoStepWorksTheAttemptsAreGiven)
{
    breakCompiler({{"FAULT", "hang"}});
    const auto outcome = finely(makeLoopingJob(), {"--build-timeout", "100ms", "--protection", "whole"});
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(attemptsOf(outcome),
                ElementsAre("timeout as written", "timeout with loop unrolling off", "timeout with -O1",
                            "timeout with -O0", "timeout with -cl-opt-disable"));
    EXPECT_THAT(outcome.errors, AllOf(HasSubstr("with -O1: the compiler did not finish"), HasSubstr("k.cl:3")));
}

TEST_F(GuardedBuildTest, ATwinThatKillsTheCompilerCostsOnlyProtection)
{
    breakCompiler({{"FAULT", "crash"}, {"FAULT_AT", "launch"}, {"FAULT_IF", "leash_"}});
    const auto outcome = finely(makeLoopingJob());
    ASSERT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_THAT(attemptsOf(outcome), ElementsAre("crash as written", "crash as written", "ok as written"));
    EXPECT_EQ(outcome.protection(), "whole");
    EXPECT_THAT(outcome.output, AllOf(HasSubstr("crashed"), Not(HasSubstr("round differently"))));
}

TEST_F(GuardedBuildTest, ATwinThatCannotBeLoadedCostsOnlyProtection)
{
    breakCompiler({{"FAULT", "unloadable"}, {"FAULT_AT", "launch"}, {"FAULT_IF", "leash_control"}});
    const auto outcome = finely(makeLoopingJob());
    ASSERT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_EQ(outcome.protection(), "range");
    EXPECT_THAT(outcome.output, HasSubstr("its first dispatch failed"));
}

TEST_F(GuardedBuildTest, AKernelsOwnCrashIsNotPutDownToTheCompiler)
{
    const auto outcome =
        job(makeJob("kernel void k(global uint *v) { v[1L << 50] = 1; }", "global = 1\n[args]\nv = { count = 1 }"),
            {"--force"});
    EXPECT_EQ(outcome.status, 4) << outcome.errors;
    EXPECT_THAT(attemptsOf(outcome), ElementsAre("ok as written"));
}

TEST_F(GuardedBuildTest, UnrollingIsGivenUpBeforeProtection)
{
    breakCompiler({{"FAULT", "abort"}, {"FAULT_UNLESS", "unroll 1"}});
    const auto outcome =
        job(makeJob("kernel void k(global uint *v) {\n#pragma unroll\nfor (int i = 0; i < 9; i++) v[0] += i; }",
                    "global = 1\n[args]\nv = { count = 1, expect = 36 }"));
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_THAT(attemptsOf(outcome), ElementsAre("crash as written", "ok with loop unrolling off"));
    EXPECT_EQ(outcome.protection(), "range");
}

TEST_F(GuardedBuildTest, AStepIsPreferredToNeedingForce)
{
    breakCompiler({{"FAULT", "crash"}, {"FAULT_IF", "leash_"}, {"FAULT_UNLESS", "-cl-opt-disable"}});
    const auto outcome = job(makeEndlessJob(), {"--timeout", "100ms"});
    EXPECT_EQ(outcome.status, 5) << outcome.errors;
    EXPECT_EQ(outcome.protection(), "resumable");

    breakCompiler({{"FAULT", "crash"}, {"FAULT_IF", "leash_"}});
    EXPECT_THAT(job("endless.toml").errors, HasSubstr("--force"));
}

TEST_F(GuardedBuildTest, ACompilerThatEatsMemoryIsStopped)
{
    breakCompiler({{"FAULT", "memory"}, {"FAULT_IF", "leash_"}});
    const auto outcome = finely(makeLoopingJob(), {"--protection", "range", "--build-timeout", "5min"});
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_THAT(attemptsOf(outcome), ElementsAre("memory as written", "ok as written"));
}

TEST_F(GuardedBuildTest, StartingAgainDoesNotRepeatOutput)
{
    breakCompiler({{"FAULT", "abort"},
                   {"FAULT_AT", "launch"},
                   {"FAULT_IF", "launch:second"},
                   {"FAULT_UNLESS", "#line 1 \"k.cl\""}});
    const auto outcome =
        finely(makeJob("kernel void first() { printf(\"one\\n\"); }\n"
                       "kernel void second() { if (get_group_id(0) == 0) printf(\"two\\n\"); }",
                       "[[step]]\nkernel = 'first'\nglobal = 1\n[[step]]\nkernel = 'second'\nglobal = 1"));
    EXPECT_EQ(outcome.protection(1), "whole") << outcome.errors;
    EXPECT_THAT(outcome.output, testing::StartsWith("one\ntwo\nk: done"));
}

} // namespace
} // namespace leash::test
