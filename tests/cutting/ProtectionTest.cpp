#include "tests/support/JobTest.h"

namespace leash::test {
namespace {

const std::string oneBuffer = "global = 8\nlocal = 4\n[args]\nn = 5\nv = { count = 8, save = 'v' }";

TEST_F(JobTest, AnEndlessLoopTimesOutByItsLineAndSavesNothing)
{
    write("v.csv", "old");
    const auto outcome = job(makeEndlessJob(), {"--timeout", "300ms"});
    EXPECT_EQ(outcome.status, 5);
    EXPECT_EQ(outcome.report.at("status"), "timed-out");
    EXPECT_THAT(outcome.errors, HasSubstr("endless.cl:3"));
    EXPECT_EQ(readFile("v.csv"), "old");
}

TEST_F(JobTest, LoopsThatWaitOrNeverAdvanceCanBeTimedOut)
{
    for (const auto* name : {"nan_never_advances.toml", "wait_for_unset_flag.toml"})
        EXPECT_EQ(job(casesFolder / "faulty" / name, {"--timeout", "200ms", "--force"}).status, 5) << name;
}

TEST_F(JobTest, RefusesWhatCouldFreezeTheDevice)
{
    const auto unbounded = job(makeEndlessJob(), {"--protection", "whole"});
    EXPECT_EQ(unbounded.status, 1);
    EXPECT_THAT(unbounded.errors, testing::AllOf(HasSubstr("endless.cl:3"), HasSubstr("--force")));

    const auto tooLong = job("sine-chain", {"--protection", "range", "--set", "rounds=4000000000"});
    EXPECT_EQ(tooLong.status, 1);
    EXPECT_EQ(tooLong.report.at("dispatches"), 0);
}

TEST_F(JobTest, StepsDownWithTheReasonAndLine)
{
    const auto cut = expectExact(makeJob("kernel void k(global uint *v, uint n) { uint i = 0;\n again: "
                                         "v[get_global_id(0)] += i;\n if (++i < n) goto again; }",
                                         oneBuffer));
    EXPECT_EQ(cut.protection(), "range");
    EXPECT_THAT(cut.report["kernels"][0]["reason"].get<std::string>(), HasSubstr("k.cl:3"));
}

TEST_F(JobTest, GroupsThatWaitForEachOtherAreNotDeadlocked)
{
    const auto file = makeJob(R"(kernel void k(volatile global uint *arrived) {
        atomic_inc(arrived); while (atomic_add(arrived, 0) < get_global_size(0)) {} })",
                              "global = 50\nlocal = 1\n[args]\narrived = { count = 1, expect = 50 }");
    const auto outcome = job(file, {"--slice", "min", "--timeout", "1min"});
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_THAT(job(file, {"--protection", "range"}).errors, HasSubstr("its protection is only whole"));
}

TEST_F(JobTest, ASavedProductIsInexactUnlessToldOtherwise)
{
    const auto file =
        makeJob(R"(kernel void k(global float *v, uint n) { float product = v[get_global_id(0)] * n, sum = 0;
        for (uint i = 0; i < n; i++) sum = sin(sum);
        v[get_global_id(0)] = product + sum; })",
                oneBuffer);
    EXPECT_EQ(job(file).report["kernels"][0]["exact"], true) << "it is too brief to be cut";
    EXPECT_EQ(job(file, {"--slice", "min"}).report["kernels"][0]["exact"], false);
    const auto exact = job(file, {"--exact", "--slice", "min"});
    EXPECT_EQ(exact.protection(), "range");
    EXPECT_EQ(exact.report["kernels"][0]["exact"], true);
}

TEST_F(JobTest, SourceThatOnlyTheDriverAcceptsRunsWhole)
{
    const auto outcome = job(makeJob("kernel void k(global uint *v, uint n) { v[get_global_id(0)] = _cl_min(n, 3u); }",
                                     "global = 8\n[args]\nn = 5\nv = { count = 8, expect = 3 }"));
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_EQ(outcome.protection(), "whole");
}

TEST_F(JobTest, ACompileErrorShowsItsLine)
{
    const auto outcome = job(makeJob("kernel void k(global uint *v, uint n) {\n v[0] = missing;\n}", oneBuffer));
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.errors, testing::AllOf(HasSubstr("k.cl:2"), HasSubstr("v[0] = missing;")));
    EXPECT_EQ(outcome.report["findings"][0]["id"], "compile-error");
}

TEST_F(JobTest, ACompilerThatHangsEndsTheJob)
{
    const auto outcome = job(casesFolder / "faulty/slow_build_barriers.toml", {"--build-timeout", "1s"});
    EXPECT_EQ(outcome.status, 3);
    EXPECT_EQ(outcome.report["builds"].back()["outcome"], "timeout");
    EXPECT_THAT(outcome.errors, HasSubstr("the likely cause is at slow_build_barriers.cl:5"));
}

TEST_F(JobTest, ATimeoutBetweenGroupsNamesTheLoop)
{
    const auto outcome = job(
        "sine-chain", {"--protection", "range", "--timeout", "100ms", "--set", "rounds=100", "--set", "n=10240000"});
    EXPECT_EQ(outcome.status, 5);
    EXPECT_THAT(outcome.errors, HasSubstr("the loop at sine-chain.cl:5"));
}

} // namespace
} // namespace leash::test
