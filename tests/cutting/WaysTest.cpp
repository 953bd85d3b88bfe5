#include "core/base/Folders.h"
#include "tests/support/RunTest.h"

namespace leash::test {
namespace {

using testing::Not;

/// Which way launches go, for jobs and for wrapped programs.
class WaysTest : public RunTest {
protected:
    static Json kernelOf(const Outcome& outcome) { return outcome.report.at("kernels").at(0); }

    static Words unboundedLoad(const Words& pattern)
    {
        return Words{besideUs("gpuleash-load"), "bounded=no", "wait=finish"} + pattern;
    }
};

TEST_F(WaysTest, BriefLaunchesOfAJobGoAsTheyAre)
{
    for (const auto* name : {"five_taps.toml", "private_histogram.toml", "private_table_fill.toml"}) {
        const auto outcome = job(casesFolder / "cheap" / name, {"--slice", "500ms"});
        EXPECT_EQ(kernelOf(outcome).at("way"), "whole") << name;
        EXPECT_EQ(kernelOf(outcome).at("reason"), nullptr);
        EXPECT_EQ(outcome.report.at("builds").size(), 1);
    }
}

TEST_F(WaysTest, ManyBriefGroupsGoByRangeWithTheSameResult)
{
    // The first is sent as it is at offsets, and the second needs the range twin.
    for (const std::string value : {"get_local_id(0)", "get_group_id(1) + get_global_size(0)"}) {
        const auto file = makeJob("kernel void k(global uint *v, uint n) {\n"
                                  " size_t x = get_global_id(0) - 3, y = get_global_id(1) - 5; uint h = x + y * 9;\n"
                                  " for (uint i = 0; i < n; i++) h = h * 5 ^ i;\n v[y * 512 + x] = h + "
                                      + value + "; }",
                                  "global = [512, 300]\nlocal = [8, 2]\noffset = [3, 5]\n"
                                  "[args]\nn = 2000\nv = { count = '512 * 300', save = 'v' }");
        ASSERT_EQ(job(file, {"--protection", "whole", "--force", "--out", "plain"}).status, 0);
        const auto outcome = job(file, {"--slice", "1ms", "--out", "cut"});
        EXPECT_EQ(kernelOf(outcome).at("way"), "range");
        EXPECT_EQ(outcome.protection(), "resumable");
        EXPECT_GT(outcome.report.at("dispatches"), 3);
        EXPECT_TRUE(readFile("cut/v") == readFile("plain/v")) << value;
    }
}

TEST_F(WaysTest, MoreBriefGroupsThanSlotsGiveTheSameResult)
{
    // Its state is large enough to leave few slots, and one group in a thousand runs dry.
    const auto file = makeJob(R"(kernel void k(global uint *v, global const uint *n) {
        uint g = get_global_id(0), kept[200];
        for (int i = 0; i < 200; i++) kept[i] = g + i;
        for (uint i = 0; i < (get_group_id(0) % 1000 == 999 ? n[0] : 2); i++) kept[kept[i % 200] % 200] += i;
        v[g] = kept[g % 200]; })",
                              "global = 640_000\nlocal = 64\n[args]\nn = { values = [30_000] }\n"
                              "v = { count = 640_000, save = 'v' }");
    ASSERT_EQ(job(file, {"--protection", "whole", "--force", "--out", "plain"}).status, 0);
    // The second run starts from what the first has learnt.
    for (int round = 0; round < 2; ++round) {
        EXPECT_EQ(kernelOf(job(file, {"--slice", "100ms", "--out", "cut"})).at("way"), "resumable");
        EXPECT_TRUE(readFile("cut/v") == readFile("plain/v"));
    }
}

TEST_F(WaysTest, AJobsLaunchesAreCutOnceTheyProveSlowerThanTheirForecast)
{
    // Each step of the chase misses the processor's caches.
    const auto file = makeJob(R"(kernel void k(global const uint *next, global uint *at, uint steps) {
        uint p = at[0];
        for (uint i = 0; i < steps; i++) p = next[p + i & 0x3ffffff];
        at[0] = p; })",
                              "global = 1\nrepeat = 6\n[args]\nsteps = 100_000\n"
                              "next = { count = '2 ^ 26', init = 'random' }\nat = { count = 1, save = 'at' }");
    ASSERT_EQ(job(file, {"--protection", "whole", "--out", "plain"}).status, 0);
    const auto outcome = job(file, {"--slice", "500us", "--out", "cut"});
    EXPECT_EQ(kernelOf(outcome).at("way"), "resumable");
    EXPECT_EQ(kernelOf(outcome).at("launches"), 6);
    EXPECT_EQ(readFile("cut/at"), readFile("plain/at"));
}

TEST_F(WaysTest, AKernelThatHasOftenBeenBriefIsTrustedAndThatIsSaid)
{
    const auto outcome = run({"--slice", "500ms"}, unboundedLoad({"launches=100", "rounds=10"}));
    EXPECT_GT(kernelOf(outcome).at("trusted"), 50);
    EXPECT_EQ(kernelOf(outcome).at("launches"), 100);
    EXPECT_EQ(kernelOf(outcome).at("api"), "opencl");
    EXPECT_GT(kernelOf(outcome).at("gpu_s"), 0);
    EXPECT_EQ(outcome.report.at("apis"), Json::array({"opencl"}));
    EXPECT_THAT(outcome.errors, testing::AllOf(HasSubstr("sent on trust"), Not(HasSubstr("fully protected"))));

    const auto strict = run({"--strict"}, unboundedLoad({"launches=100", "rounds=10"}));
    EXPECT_EQ(kernelOf(strict).at("trusted"), 0);
    EXPECT_THAT(strict.errors, HasSubstr("fully protected"));
}

TEST_F(WaysTest, TrustEndsWithTheFirstLongLaunch)
{
    const auto outcome =
        run({"--slice", "5ms"}, unboundedLoad({"launches=56", "costs=jump", "period=50", "rounds=2000000"}));
    // That is, all but the eight that earned it and the last five.
    EXPECT_LE(kernelOf(outcome).at("trusted"), 43);
    EXPECT_GT(kernelOf(outcome).at("dispatches"), 56 + 5 * 4);
}

TEST_F(WaysTest, AJobIsNeverTrusted)
{
    const auto outcome = job(makeJob("kernel void k(global uint *v) { while (v[0] % 3) v[0]++; }",
                                     "global = 1\nrepeat = 100\n[args]\nv = { count = 1, fill = 1 }"));
    EXPECT_EQ(kernelOf(outcome).at("way"), "resumable");
    EXPECT_EQ(kernelOf(outcome).at("trusted"), 0);
    EXPECT_GT(kernelOf(outcome).at("gpu_s"), 0);
}

TEST_F(WaysTest, TheDriversVersionIsMarkedUntilOurCacheIsEmptied)
{
    const Words version{"/usr/bin/python3", "-c",
                        "import pyopencl; print(pyopencl.get_platforms()[0].get_devices()[0].driver_version, end='')"};
    const auto native = natively(version).output;
    const auto marked = run({}, version).output;
    EXPECT_THAT(marked, testing::StartsWith(native + " (gpuleash "));
    EXPECT_EQ(run({}, version).output, marked);
    EXPECT_EQ(run({"--keep-driver-version"}, version).output, native);
    fs::remove_all(folders::cache());
    EXPECT_NE(run({}, version).output, marked);
}

} // namespace
} // namespace leash::test
