#include "core/base/Text.h"
#include "tests/fuzz/Trial.h"
#include "tests/support/JobTest.h"

namespace leash::test {
namespace {

std::vector<std::string> jobsIn(const std::string& folder)
{
    std::vector<std::string> names;
    for (const fs::path& path : fs::directory_iterator(casesFolder / folder)) {
        if (path.extension() == ".toml")
            names.push_back(path.stem());
    }
    std::ranges::sort(names);
    return names;
}

struct ExactCase : JobTest, testing::WithParamInterface<std::string> {};

TEST_P(ExactCase, IsResumableAndBitForBit)
{
    const auto file = casesFolder / "exact" / (GetParam() + ".toml");
    const auto cut = expectExact(file);
    if (readFile(file).find("protection: any") != std::string::npos)
        return;
    for (const auto& kernel : cut.report.at("kernels")) {
        EXPECT_EQ(kernel.at("protection"), "resumable") << kernel;
        EXPECT_GT(kernel.at("dispatches"), 5) << kernel;
    }
}
INSTANTIATE_TEST_SUITE_P(Cases, ExactCase, testing::ValuesIn(jobsIn("exact")),
                         [](const auto& test) { return test.param; });

struct Example : JobTest, testing::WithParamInterface<std::string> {};

TEST_P(Example, ChecksItselfAndIsBitForBit)
{
    const auto words = splitWords(GetParam());
    Words options;
    for (auto word = words.begin() + 1; word != words.end(); ++word)
        options = options + Words{"--set", *word};
    EXPECT_FALSE(expectExact(words[0], options).report.at("checked").empty());
}
INSTANTIATE_TEST_SUITE_P(Small, Example,
                         testing::Values("sine-chain n=512 rounds=2000 v.save=r",
                                         "mandelbrot side=96 most=2000 iterations.save=r",
                                         "matrix-product n=96 c.save=r", "n-body n=768 positions.save=r",
                                         "reduction n=1000000 passes=1 parts.save=r",
                                         "sieve limit=100000 primes.expect=9592 bits.save=r",
                                         "exact-indices n=100000 passes=1 indices.save=r"),
                         [](const auto& test) { return std::to_string(test.index); });

TEST_F(JobTest, TheSieveAndTheIndicesAreRightAtFullSize)
{
    EXPECT_EQ(job("sieve", {"--set", "primes.expect=5761455"}).status, 0);
    EXPECT_EQ(job("exact-indices", {"--set", "passes=1", "--set", "past_float.expect=6611392"}).status, 0);
}

TEST_F(JobTest, RandomKernelsAreBitForBit)
{
    Trial trial;
    trial.add(*this, 31, 6);
    EXPECT_THAT(trial.faults, testing::IsEmpty());
    // PoCL 6 aborts on one of the twins, and PoCL 7 cannot run half of the kernels as they are.
    EXPECT_THAT(trial.steppedDown, testing::Each(HasSubstr("its compiler crashed")));
    EXPECT_LE(trial.steppedDown.size(), isPocl3() ? 0 : 1);
    EXPECT_LE(trial.withoutLongLoop, 2);
    EXPECT_GE(trial.resumable, isPocl3() ? 4 : 2);
}

TEST_F(JobTest, AVariableThatOnlyABranchingStepUpdatesIsSaved)
{
    expectExact(makeJob(R"(kernel void k(global uint *v, uint n) { uint h = v[0];
        for (uint i = 0, other = 5; i < n; i++, other += h % 3 == 0 || (h & 4)) h = h * 31 + other;
        v[0] = h; })",
                        "global = 1\n[args]\nn = 20\nv = { count = 1, save = 'v' }"));
}

TEST_F(JobTest, ReadsThatClangDoesNotMarkAreNotReplayed)
{
    expectExact(
        makeJob(R"(kernel void k(global uint4 *v, global float *in, uint n) { float f = in[0]; uint4 w = v[0];
        const uint bits = as_uint(f), direct = as_uint(in[1]); const uint4 twice = w.xxyy, far = v[0].zzww;
        for (uint i = 0; i < n; i++) { f += 1; w += twice + bits + direct + far; in[1] = f; v[0] = w; } })",
                "global = 1\n[args]\nn = 5\nin = { values = [1, 2] }\nv = { count = 1, init = 'random', save = 'v' }"));
}

TEST_F(JobTest, OperandsKeepTheirOrderAroundALoopingCall)
{
    expectExact(makeJob(R"(uint next(uint *s) { return *s = *s * 5 + 1; }
        uint skip(uint *s, uint n) { while (n--) next(s); return *s; }
        kernel void k(global uint2 *v, uint n) { uint s = 1; v[0] = (uint2)(next(&s), skip(&s, n)); v[1].x = s * 3 + skip(&s, n); })",
                        "global = 1\n[args]\nn = 9\nv = { count = 2, save = 'v' }"));
}

TEST_F(JobTest, ImagesSamplersAndStructsOfPointersSurviveCuts)
{
    const auto cut = expectExact(makeJob(R"(typedef struct { global float *out; float sum; } Sink;
        void gather(Sink *sink, read_only image2d_t from, sampler_t how, int2 at, int n) {
            for (int k = 0; k < n; k++) sink->sum += read_imagef(from, how, at + (int2)(k, 0)).y; }
        kernel void k(read_only image2d_t from, sampler_t how, write_only image2d_t to, global float *out, int n) {
            int2 at = (int2)(get_global_id(0), get_global_id(1));
            Sink sink = {out + at.y * 8 + at.x, 0.0f};
            gather(&sink, from, how, at, n);
            *sink.out = sink.sum;
            write_imagef(to, at, (float4)(sink.sum)); })",
                                         R"(global = [8, 4]
        [args]
        n = 6
        from = { size = [8, 4], init = "random" }
        how = { address = "clamp" }
        to = { size = [8, 4], save = "to" }
        out = { count = 32, save = "out" })"));
    EXPECT_EQ(cut.protection(), "resumable");
}

TEST_F(JobTest, OpenCl11IsCut)
{
    const auto file =
        makeJob(R"(kernel void k(global uint *v, uint n) { local uint last; last = n;
        for (uint i = 0; i < n; i++) { barrier(CLK_LOCAL_MEM_FENCE); v[get_global_id(0)] += i * last; } })",
                "options = '-cl-std=CL1.1'\nglobal = 4\nlocal = 1\n[args]\nn = 5\nv = { count = 4, expect = 50 }");
    for (const auto* protection : {"resumable", "range"}) {
        const auto outcome = job(file, {"--protection", protection, "--slice", "min"});
        EXPECT_EQ(outcome.status, 0) << outcome.errors;
        EXPECT_EQ(outcome.protection(), protection);
    }
}

TEST_F(JobTest, PrintfRunsOnce)
{
    const auto outcome = job(
        makeJob(
            R"(kernel void k(uint n) { printf("a"); for (uint i = 0; i < n; i++) printf("%u", i); printf("z\n"); })",
            "global = 1\n[args]\nn = 4"),
        {"--slice", "min"});
    EXPECT_THAT(outcome.output, testing::StartsWith("a0123z\n"));
    EXPECT_GE(outcome.report.at("dispatches"), 4);
}

TEST_F(JobTest, TakesTheDevicesPreprocessorBranches)
{
    const auto cut =
        expectExact(makeJob(R"(kernel void k(global uint *v, uint n) { uint h = SEED;
        #if defined(__x86_64__) || defined(__aarch64__)
            #if __OPENCL_VERSION__ >= 120 && __has_builtin(__builtin_expect) && !defined(cl_amd_media_ops)
                h += __OPENCL_VERSION__;
            #endif
        #endif
        #ifdef __SPIR__
            h = 0;
        #endif
        for (uint i = 0; i < n; i++) h = h * 3 + 1;
        v[0] = h; })",
                            "options = '-D SEED=7'\nglobal = 1\n[args]\nn = 5\nv = { count = 1, save = 'v' }"));
    EXPECT_EQ(cut.protection(), "resumable");
}

TEST_F(JobTest, RangeCuttingKeepsEveryWorkItemFunction)
{
    for (const auto* name : {"ids_2d_offset.toml", "ids_3d_in_header.toml"}) {
        const auto outcome = job(casesFolder / "exact" / name, {"--protection", "range", "--slice", "min"});
        EXPECT_EQ(outcome.status, 0) << outcome.errors;
        EXPECT_EQ(outcome.protection(), "range");
        EXPECT_GE(outcome.report.at("dispatches"), 15);
    }
}

TEST_F(JobTest, RangesPast32BitsAndBoolBuffersWork)
{
    const auto outcome = job(makeJob(R"(kernel void k(global ulong *v, global bool *seen) {
        if (get_global_id(0) + 1 == get_global_size(0)) { v[0] = get_global_id(0); seen[1] = !seen[0]; } })",
                                     "global = '2^32 + 4096'\nlocal = 4096\n[args]\nv = { count = 1, expect = "
                                     "4294971391 }\nseen = { count = 2, expect = [false, true] }"));
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
}

} // namespace
} // namespace leash::test
