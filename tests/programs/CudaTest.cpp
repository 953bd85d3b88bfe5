#include "core/base/Folders.h"
#include "tests/support/RunTest.h"
#include "tests/support/Witness.h"

#include <thread>

namespace leash::test {
namespace {

/// Over stand-ins for CUDA's driver and HIP's runtime, whose kernels take what they are told to.
class CudaTest : public RunTest {
protected:
    static Words client(const std::string& way, const Words& scenario)
    {
        return Words{"env", "WITNESS_LOG=witness.log", "LD_LIBRARY_PATH=" + folders::helper("stand-ins").string(),
                     besideUs("gpuleash-cuda-client"), way}
        + scenario;
    }

    /// It expects the same output as natively.
    Outcome runAt(int cap, const Words& wrapped, const Words& options = {}) const
    {
        const auto native = natively(wrapped);
        EXPECT_EQ(native.status, 0) << native.errors;
        fs::remove("witness.log");
        auto outcome = run(Words{"--cap", std::to_string(cap), "--timeout", "3min"} + options, wrapped);
        EXPECT_EQ(outcome.status, 0) << outcome.errors;
        EXPECT_EQ(outcome.output, native.output);
        EXPECT_THAT(outcome.errors, testing::Not(HasSubstr("leaked")));
        return outcome;
    }

    static double chargedIn(const Outcome& outcome)
    {
        return outcome.report.at("share_percent").get<double>() / 100
            * outcome.report.at("dispatching_s").get<double>();
    }

    static void expectHeld(int cap, const Outcome& outcome)
    {
        const auto seen = Witnessed::in("witness.log");
        const double slack = 0.006 + 2 * seen.longest;
        EXPECT_LT(seen.busy, cap * (1.1 * seen.elapsed + 0.1) / 100 + slack) << outcome.errors;
        EXPECT_GT(chargedIn(outcome), 0.9 * seen.busy - slack) << outcome.errors;
    }
};

TEST_F(CudaTest, EveryWayToTheDriverIsHeldToTheCapAndChargedOnce)
{
    for (const std::string way : {"dlsym", "linked", "table", "perThread", "configured", "hip", "hipLinked"}) {
        SCOPED_TRACE(way);
        const auto outcome = runAt(25, client(way, {"steady", "100"}));
        expectHeld(25, outcome);
        const auto* api = way.starts_with("hip") ? "hip" : "cuda";
        EXPECT_EQ(outcome.report.at("apis"), Json::array({api}));
        ASSERT_EQ(outcome.report.at("kernels").size(), 1);
        const auto& kernel = outcome.report.at("kernels").at(0);
        EXPECT_EQ(kernel.at("name"), "stir(unsigned int*, unsigned int, unsigned int*)");
        EXPECT_EQ(kernel.at("launches"), Witnessed::in("witness.log").kernels);
        EXPECT_GT(kernel.at("gpu_s"), 0.15);
        EXPECT_EQ(kernel.at("protection"), "whole");
        EXPECT_EQ(kernel.at("reason"), nullptr);
        EXPECT_THAT(outcome.errors, HasSubstr("kernel, paced whole"));
    }
}

TEST_F(CudaTest, ACaptureThatBeginsUnseenGetsNothingOfOurs)
{
    EXPECT_THAT(runAt(50, client("dlsym", {"graphs", "1"})).output, testing::StartsWith("20\n20\n20\n20\n20\n"));
}

TEST_F(CudaTest, CostsThatChangeThreadsAndGraphsAreHeldToTheCap)
{
    for (const auto* way : {"table", "perThread", "hipLinked"}) {
        for (const auto& scenario : {Words{"byTurns", "50"}, {"threads", "1"}, {"graphs"}, {"steady", "20000"}}) {
            // The stand-in has no graphs for a thread's own stream.
            if (scenario[0] == "graphs" && std::string_view(way) == "perThread")
                continue;
            SCOPED_TRACE(way + (' ' + scenario[0]));
            expectHeld(25, runAt(25, client(way, scenario)));
        }
    }
}

TEST_F(CudaTest, WhatWasSentAtAStalePriceIsChargedInFull)
{
    const auto outcome = runAt(25, client("table", {"jump"}));
    EXPECT_GT(chargedIn(outcome), 0.9 * Witnessed::in("witness.log").busy) << outcome.errors;
}

TEST_F(CudaTest, GapsBetweenLaunchesAreNotCharged)
{
    const auto outcome = runAt(50, client("table", {"sparse"}));
    const auto seen = Witnessed::in("witness.log");
    EXPECT_LT(chargedIn(outcome), (seen.busy + seen.elapsed) / 2) << outcome.errors;
}

TEST_F(CudaTest, TheProgramCannotTell)
{
    for (const auto* way : {"table", "hipLinked"}) {
        for (const auto& scenario : {Words{"errors"}, {"endings"}, {"heldStream"}, {"threads", "2"}}) {
            SCOPED_TRACE(way + (' ' + scenario[0]));
            EXPECT_EQ(runAt(100, client(way, scenario)).report.at("notes"), Json::array());
        }
    }
}

TEST_F(CudaTest, AKernelThatWaitsForALaterLaunchDoesNotDeadlock)
{
    EXPECT_EQ(runAt(100, client("table", {"heldStream", "1"})).report.at("dispatches"), 6);
}

TEST_F(CudaTest, LaunchesThatAreNotPacedAreReported)
{
    const auto outcome = runAt(100, client("table", {"unpaced"}));
    EXPECT_THAT(outcome.errors, HasSubstr("launches by cuLaunchGrid went past the leash"));
    EXPECT_THAT(outcome.errors, HasSubstr("looked up cuLaunchKernelOfTomorrow"));
}

TEST_F(CudaTest, AProcessWithoutAGpuFindsWhatItFoundBeforeAndLoadsNothingMore)
{
    EXPECT_EQ(runAt(100, client("dlsym", {"lookUps"})).report.at("attached"), false);
}

TEST_F(CudaTest, TheUsersOwnPreloadStaysFirstAndOnlyChosenApisAreLeashed)
{
    const auto preloadUnder = [](const Words& options) {
        return natively(Words{"env", "LD_PRELOAD=libm.so.6", program(), "run"} + options
                        + Words{"--", "printenv", "LD_PRELOAD"})
            .output;
    };
    EXPECT_EQ(preloadUnder({}), "libm.so.6:" + folders::helper("libgpuleash-preload.so").string() + '\n');
    EXPECT_EQ(preloadUnder({"--api", "opencl,vulkan"}), "libm.so.6\n");

    // The stand-in for HIP works through CUDA.
    EXPECT_EQ(runAt(100, client("hip", {"steady", "1000"}), {"--api", "cuda"}).report.at("apis"),
              Json::array({"cuda"}));
    EXPECT_EQ(runAt(100, client("table", {"steady", "1000"}), {"--api", "hip"}).report.at("apis"), Json::array());
    EXPECT_EQ(gpuleash({"run", "--api", "metal", "--", "true"}).status, 2);
}

TEST_F(CudaTest, AnInnerRunCannotTakeAnApiOffTheOuterLeash)
{
    const auto inner = Words{program(), "run", "--api", "opencl", "--"} + client("table", {"steady", "100"});
    expectHeld(25, runAt(25, inner));
}

TEST_F(CudaTest, AJobCanBePausedAndCancelled)
{
    const auto process = start({}, client("table", {"endless"}));
    ASSERT_TRUE(eventually([] { return !readFile("output").empty(); }));
    gpuleash({"pause", "1"});
    EXPECT_TRUE(eventually([] {
        const auto before = readFile("output");
        std::this_thread::sleep_for(200ms);
        return readFile("output") == before;
    }));
    const auto paused = readFile("output");
    gpuleash({"resume", "1"});
    EXPECT_TRUE(eventually([&] { return readFile("output") != paused; }));
    gpuleash({"cancel", "1"});
    process->wait();
    EXPECT_EQ(describe("1").at("report").at("status"), "cancelled");
}

TEST_F(CudaTest, TheirDevicesAreListedOnce)
{
    const auto devices =
        natively({"env", "LD_LIBRARY_PATH=" + folders::helper("stand-ins").string(), program(), "devices", "--json"})
            .json()
            .at("devices");
    ASSERT_EQ(devices.size(), 3);
    EXPECT_EQ(devices[0].at("default"), true);
    EXPECT_EQ(devices[2].at("pci"), "ffff:01:1f.0");
    EXPECT_EQ(devices[2].at("apis"), Json::array({"cuda", "hip"}));
}

} // namespace
} // namespace leash::test
