#include "core/history/sweep/Sweep.h"

#include "core/base/Text.h"
#include "core/history/sweep/Offers.h"
#include "core/history/sweep/Values.h"
#include "tests/support/JobTest.h"

#include <csignal>
#include <unistd.h>

namespace leash::test {
namespace {

using sweep::parseValues;
using testing::ElementsAre;

class SweepTest : public JobTest {
protected:
    std::string makeSweptJob() const
    {
        return makeJob("#ifndef GUARD\n#define GUARD\n#endif\n#ifndef A\n#define A 5 // five\n#endif\n"
                       "kernel void k(global int *v, int n) { v[0] = n + A + B + get_local_size(0); }",
                       "options = '-D B=100'\nglobal = 4\nlocal = 1\n[args]\nn = 1\nv = { count = 1, save = 'v.csv' }");
    }
};

TEST(SweepValues, ListsAndRanges)
{
    EXPECT_THAT(parseValues("32..256, 64,3"), ElementsAre("32", "64", "128", "256", "3"));
    EXPECT_THAT(parseValues("1e3..2_000_000x10"), ElementsAre("1000", "10000", "100000", "1000000"));
    EXPECT_THAT(parseValues("-0.3..0.3+0.1"), ElementsAre("-0.3", "-0.2", "-0.1", "0.0", "0.1", "0.2", "0.3"));
    EXPECT_THAT(parseValues("[8, 8],max(a, 2),'a,..b',8x8"), ElementsAre("[8, 8]", "max(a, 2)", "'a,..b'", "8x8"));
    for (const auto* text :
         {"", "1,,2", "0..8", "8..1", "1..8+0", "1..8x1", "1..", "..8", "1..inf", "1..8y2", "[1,2", "1..999+1"})
        EXPECT_THROW(parseValues(text), Error) << text;
}

TEST_F(SweepTest, OffersArgumentsMacrosAndTheLocalSize)
{
    const auto offersWith = [&](const std::string& global) {
        const DeviceInfo device{.largestGroup = 128, .largestGroupSides = {128, 128, 2}};
        const Overrides overrides{.global = global, .settings = {"n=2^3"}};
        std::vector<std::string> offers;
        for (const auto& [axis, values] : sweep::offersFor({path() / makeSweptJob(), overrides}, device))
            offers.push_back(axis.label() + ": " + values);
        return offers;
    };
    EXPECT_THAT(offersWith("125 * n"),
                ElementsAre("n: 2..32", "-D B: 25..400", "-D A: 5..20", "local size: 10, 25, 50, 125"));
    EXPECT_EQ(offersWith("640, 480").back(), "local size: 8x4, 8x8, 16x4, 16x8");
    EXPECT_EQ(offersWith("n, n, n").back(), "local size: 4x4x2, 8x4x2, 8x8x2");
}

TEST_F(SweepTest, AValuesTimeIsTheMedianOfItsRuns)
{
    sweep::Sweep sweep({.file = path() / makeSweptJob()}, {sweep::Axis::Kind::Argument, "n"}, "1,2", 3);
    for (std::size_t index = 0; const auto time : {9s, 4s, 5s, 6s, 7s, 6s}) {
        sweep.points[index / 3].runs[index % 3].report = {.exitStatus = ExitStatus::Done, .elapsed = time, .share = 1};
        ++index;
    }
    const auto restored = sweep::Sweep::decode(sweep.encode());
    EXPECT_EQ(restored.verdict(),
              "fastest: n = 1, with 5.00 s on the GPU, 1.20 × faster than the slowest; 2 is within the spread");
    EXPECT_EQ(restored.points[0].spread(), "± 50 %");
    EXPECT_THAT(restored.asCsv(), HasSubstr(",4.000000000,9.000000000\n"));
}

TEST_F(SweepTest, RunsGoRoundTheValuesAndAFailureIsNotRepeated)
{
    const auto outcome = gpuleash({"sweep", makeSweptJob(), "--vary", "n=1,2,oops", "--runs", "2", "--json"});
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    const auto points = outcome.json().at("points");
    EXPECT_EQ(points[0]["runs"][1]["id"], 4);
    EXPECT_EQ(points[2]["runs"].size(), 1);
    EXPECT_EQ(describe("4").at("name"), "n=1 (k)");
}

TEST_F(SweepTest, TheFastestIsByGpuTimeAmongThoseThatAreDone)
{
    sweep::Sweep sweep({.file = path() / makeSweptJob()}, {sweep::Axis::Kind::Argument, "n"}, "1,-2,-n/2,-n*2");
    sweep.points[0].runs[0].report = {.exitStatus = ExitStatus::Done, .wall = 3s, .elapsed = 2s, .share = 1};
    sweep.points[1].runs[0].report = {.exitStatus = ExitStatus::Done, .wall = 11s, .elapsed = 10s, .share = 0.1};
    sweep.points[2].runs[0].report = {.message = "=oops", .elapsed = 1ms, .share = 1};
    EXPECT_EQ(sweep.verdict(), "fastest: n = -2, with 1.00 s on the GPU, 2.00 × faster than the slowest");
    EXPECT_THAT(sweep.asCsv(), HasSubstr("\n-2,done,1.000000000,0.000000,9.000000,11.000000,"));
    EXPECT_THAT(sweep.asCsv(), HasSubstr("\n\"'-n/2\",failed,,,,,,,\"'=oops\"\n"));
    EXPECT_NE(sweep.points[2].request.outFolder, sweep.points[3].request.outFolder);
}

TEST_F(SweepTest, EachKindReachesTheKernelAndAFailureDoesNotStopTheRest)
{
    const auto file = makeSweptJob();
    const auto macros = gpuleash({"sweep", file, "--vary-define", "B=200,oops,300", "--json"});
    EXPECT_EQ(macros.status, 0) << macros.errors;
    const auto points = macros.json().at("points");
    EXPECT_EQ(points[1]["status"], "failed");
    EXPECT_TRUE(points[1]["gpu_s"].is_null());
    EXPECT_GT(points[2]["gpu_s"], 0);
    EXPECT_EQ(readFile("B=200/v.csv") + readFile("B=300/v.csv"), "207\n307\n");

    const auto sizes = gpuleash({"sweep", file, "--vary-local", "3,4", "--set", "n=2", "--out", "out"});
    EXPECT_THAT(sizes.output, testing::ContainsRegex("\n3 .* failed .*launch-size.*\n4 .*█ fastest\n"));
    EXPECT_EQ(readFile("out/local=4/v.csv"), "111\n");

    const auto arguments = gpuleash({"sweep", file, "--set", "n=9", "--vary", "n=2", "--csv"});
    EXPECT_THAT(arguments.output, HasSubstr("\n2,done,"));
    EXPECT_EQ(readFile("n=2/v.csv"), "108\n");
}

TEST_F(SweepTest, WhatCannotWorkIsRefusedBeforeAnythingRuns)
{
    const auto file = makeSweptJob();
    const auto shared = gpuleash({"sweep", file, "--vary", "n=1,2", "--set", "v.save='../v.csv'"});
    EXPECT_THAT(shared.errors, HasSubstr("every value would save to"));
    EXPECT_THAT(gpuleash({"sweep", "matrix-product", "--vary-local", "8,16"}).errors, HasSubstr("is a pipeline"));
    for (const auto& options : {Words{}, {"--vary", "n"}, {"--vary", "n=1", "--vary-local", "1"}})
        EXPECT_EQ(gpuleash(Words{"sweep", file} + options).status, 2);
    EXPECT_TRUE(gpuleash({"jobs", "--all", "--json"}).json().at("jobs").empty());
}

TEST_F(SweepTest, AnInterruptCancelsTheRest)
{
    const auto output = memoryFile();
    Process sweep({.program = program(),
                   .arguments = {"sweep", makeEndlessJob(), "--vary", "v.count=2..8", "--report", "sweep.json"},
                   .descriptors = {{STDOUT_FILENO, output.number()}, {STDERR_FILENO, output.number()}}});
    ASSERT_TRUE(eventually([] { return !gpuleash({"jobs", "--json"}).json().at("jobs").empty(); }));
    sweep.signal(SIGINT);
    EXPECT_EQ(sweep.wait().signal, SIGINT);
    EXPECT_EQ(gpuleash({"jobs", "--all", "--json"}).json().at("jobs").size(), 1);
    EXPECT_EQ(Json::parse(readFile("sweep.json"))["points"][2]["status"], "cancelled");
}

} // namespace
} // namespace leash::test
