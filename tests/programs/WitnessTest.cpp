#include "tests/support/Witness.h"
#include "core/base/Folders.h"
#include "core/base/Text.h"
#include "tests/support/RunTest.h"

namespace leash::test {
namespace {

/// Holds `run` to what a layer beside the driver sees. A slow or busy machine makes launches longer for both alike.
class WitnessTest : public RunTest {
protected:
    struct Seen : Witnessed {
        Json report;
        std::string errors;
    };

    static constexpr double slice = 0.002;

    static Words load(const std::string& pattern)
    {
        Words words{besideUs("gpuleash-load"), "rounds=8000"};
        for (const auto word : split(pattern, ' '))
            words.emplace_back(word);
        return words;
    }

    static Seen watch(int cap, const Words& wrapped)
    {
        fs::remove("witness.log");
        const auto outcome = natively(Words{"env", "OPENCL_LAYERS=" + folders::helper("libwitness.so").string(),
                                            "WITNESS_LOG=witness.log", program(), "run", "--cap", std::to_string(cap),
                                            "--slice", "2ms", "--report", "report.json", "--"}
                                      + wrapped);
        EXPECT_EQ(outcome.status, 0) << outcome.errors;

        return {Witnessed::in("witness.log"), Json::parse(readFile("report.json")), outcome.errors};
    }

    /// A slice may be owed, two batches may be in flight, and the pause for those comes after the end.
    static double slackOf(const Seen& seen) { return 3 * slice + 2 * seen.longest; }

    static void expectWithinCap(int cap, const Seen& seen)
    {
        EXPECT_GT(seen.busy, 10 * slice) << "too little work to tell from";
        // The cap is kept over a tenth of a second, which may have begun while the first launch was being compiled.
        EXPECT_LT(seen.busy, cap * (1.15 * seen.elapsed + 0.1) / 100 + slackOf(seen)) << seen.errors;
    }

    /// The time that the report gives is the time that the cap was charged.
    static void expectHeld(int cap, const Seen& seen)
    {
        expectWithinCap(cap, seen);
        const double reported =
            seen.report.at("share_percent").get<double>() / 100 * seen.report.at("dispatching_s").get<double>();
        const double slack = slackOf(seen);
        EXPECT_GT(reported, 0.85 * seen.busy - slack) << seen.errors;
        EXPECT_LT(reported, 1.3 * seen.busy + slack) << seen.errors;
    }
};

TEST_F(WitnessTest, CostsThatChangeAreHeldToTheCap)
{
    for (const auto* pattern :
         {"launches=400 wait=finish", "launches=450 costs=jump wait=finish", "launches=450 costs=jump",
          "launches=1400 costs=jump period=1000 wait=read", "launches=1400 costs=jump period=1000",
          "launches=1400 costs=jump period=1000 by=argument wait=event",
          "launches=1400 costs=drop period=400 wait=finish", "launches=800 costs=turns period=2 wait=read",
          "launches=3000 costs=turns period=8", "launches=450 costs=jump bounded=no"}) {
        SCOPED_TRACE(pattern);
        expectHeld(15, watch(15, load(pattern)));
    }
}

TEST_F(WitnessTest, PausesTransfersAndQueuesAreHeldToTheCap)
{
    for (const auto* pattern :
         {"launches=400 burst=20 pause=3", "launches=400 burst=10 upload=4096 wait=read", "launches=200 queues=2",
          "launches=100 queues=3 wait=finish", "launches=8 rounds=200000"}) {
        SCOPED_TRACE(pattern);
        expectHeld(15, watch(15, load(pattern)));
    }
}

TEST_F(WitnessTest, AMixOfProgramsIsHeldToOneCap)
{
    const auto* script = R"("$0" rounds=1 launches=5000 & "$0" rounds=2000 launches=400 wait=read &
                            "$0" rounds=200000 launches=4; wait)";
    expectHeld(15, watch(15, {"sh", "-c", script, besideUs("gpuleash-load")}));
}

TEST_F(WitnessTest, ARunOrAJobInsideARunIsHeldToItsCapAndCountedInIt)
{
    const auto job =
        makeJob("kernel void k(global uint *v, uint n) { for (uint i = 0; i < n; i++) v[0] = v[0] * 5 >> 1 | i; }",
                "global = 1\n[args]\nn = 80_000_000\nv = { count = 1 }");
    for (const auto& inner :
         {Words{program(), "run", "--"} + load("launches=400 wait=finish"), Words{program(), "job", job}}) {
        const auto seen = watch(15, inner);
        expectHeld(15, seen);
        EXPECT_EQ(seen.report.at("inner_jobs").size(), 1);
        EXPECT_THAT(seen.errors, HasSubstr("which ran inside it"));
        EXPECT_THAT(seen.errors, testing::Not(HasSubstr("never attached")));
        EXPECT_EQ(describe(seen.report.at("inner_jobs").at(0).dump()).at("report").at("outer_cap_setting"), 15);
    }
}

TEST_F(WitnessTest, ARunThatLooksForAnotherBoardTakesTheOuterCapAlong)
{
    fs::create_directory("elsewhere");
    const auto seen = watch(15,
                            Words{"env", "XDG_RUNTIME_DIR=" + (path() / "elsewhere").string(), program(), "run", "--"}
                                + load("launches=400 wait=finish"));
    expectWithinCap(15, seen);
}

} // namespace
} // namespace leash::test
