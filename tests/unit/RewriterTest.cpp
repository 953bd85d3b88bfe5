#include "core/kernel/KernelTool.h"
#include "tests/fuzz/RandomKernel.h"
#include "tests/support/Sandbox.h"

#include <gmock/gmock.h>

namespace leash {
namespace {

using testing::HasSubstr;

ToolReply rewrite(const fs::path& path, const std::string& source)
{
    ToolRequest request{.path = path, .source = source, .rewrite = true, .unrolls = true};
    for (const auto& name : askKernelTool(request).macroQuestions)
        request.macros[name];
    for (const auto& kernel : askKernelTool(request).signatures)
        request.kernels.push_back(kernel.name);
    return askKernelTool(request);
}

Analysis analyse(const std::string& body)
{
    return rewrite("/k.cl", "kernel void k(global uint *v, local uint *s, uint n) {\n" + body + "}").analyses.at("k");
}

/// AMD's compiler copes badly with a jump into a loop, which makes an irreducible cycle.
void expectFitForAmd(const ToolReply& reply)
{
    for (const auto& [name, analysis] : reply.analyses) {
        const auto twin = analysis.resumableTwin ? analysis.resumableTwin->source : analysis.rangeTwin.value();
        const std::vector<std::string> clang{
            "-x", "cl", "-cl-std=CL1.2", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-nogpulib", "-S", "-o",
            "-",  "-"};
        const auto compiled = capture({"clang-19", test::operator+(clang, {"-O2"})}, twin, 5min);
        EXPECT_THAT(compiled.output, HasSubstr(".amdhsa_kernel " + name)) << compiled.errors;

        const auto code = capture(
            {"clang-19", test::operator+(clang, {"-O0", "-emit-llvm", "-Xclang", "-disable-O0-optnone"})}, twin, 5min);
        const auto cycles = capture({"opt-19", {"-passes=print<cycles>", "-disable-output"}}, code.output, 5min).errors;
        EXPECT_THAT(cycles, HasSubstr("CycleInfo for function: " + name));
        EXPECT_THAT(cycles, testing::Not(testing::ContainsRegex("entries\\([^) ]+ "))) << name;
    }
}

TEST(Rewriter, TwinsCompileForAmdWithoutJumpsIntoLoops)
{
    for (const auto* folder : {"tests/cases/exact", "kernels"}) {
        for (const fs::path& path : fs::directory_iterator(fs::path(GPULEASH_SOURCE) / folder)) {
            if (path.extension() == ".cl")
                expectFitForAmd(rewrite(path, readFile(path)));
        }
    }
    for (std::uint64_t seed = 1; seed <= 5; ++seed)
        expectFitForAmd(
            rewrite("/k.cl", std::string(test::RandomKernel::preamble()) + test::RandomKernel::generate(seed).source));
}

TEST(Rewriter, LeavesShortFixedLoopsAlone)
{
    EXPECT_FALSE(analyse("for (int i = 0; i < 16; i++) v[i]++;").longLoop);
    EXPECT_FALSE(analyse("for (uint i = get_local_size(0) / 2; i > 0; i >>= 1) v[i]++;").longLoop);
    EXPECT_TRUE(analyse("for (int i = 0; i < 1000000; i++) v[i]++;").longLoop);
    EXPECT_TRUE(analyse("for (uchar i = 0; i < 300; i++) v[i]++;").unboundedLoop);
    EXPECT_TRUE(analyse("for (uint i = 8; i >= 0; i--) v[0]++;").unboundedLoop);
}

TEST(Rewriter, BoundsWorkByTheArguments)
{
    const auto work = analyse("for (uint i = 0; i < n; i++) for (uint j = 0; j < i; j++) v[0]++;").work.value();
    EXPECT_NEAR(work.bounds({Geometry{}, {{2, 2000}}}).most / work.bounds({Geometry{}, {{2, 1000}}}).most, 4, 0.05);
}

TEST(Rewriter, SaysWhyItCannotCutInsideALoop)
{
    const std::string loop = " for (uint i = 0; i < n; i++) v[i] += ";
    const std::vector<std::pair<std::string, std::string>> cases{
        {loop + "(size_t)v % 16;", "used as a number"},
        {"global uint *p = (global uint *)(size_t)v[0];" + loop + "*p;", "which object"},
        {"size_t l = get_local_id(0); for (uint i = 1; i < n; i++) s[l] += s[l + i];", "without a barrier"},
        {"uint i = 0; switch (n) { case 0: while (i < v[0]) { case 1: i++; } }", "leads into this loop"}};
    for (const auto& [body, reason] : cases) {
        const auto analysis = analyse(body);
        EXPECT_TRUE(analysis.rangeTwin && !analysis.resumableTwin) << body;
        EXPECT_THAT(analysis.obstacle.value_or(Remark{}).full(),
                    testing::AllOf(HasSubstr("k.cl:2"), HasSubstr(reason)));
    }
}

TEST(Rewriter, TellsWaitingFromRetrying)
{
    EXPECT_TRUE(analyse("for (;;) { uint seen = atomic_or(v, 0); if (seen) break; }").waitsForOtherGroups);
    EXPECT_FALSE(
        analyse("uint old; do old = v[0]; while (atomic_cmpxchg(v, old, old * 3) != old);").waitsForOtherGroups);
    EXPECT_FALSE(analyse("while (atomic_inc(v) < n) {}").waitsForOtherGroups);
}

} // namespace
} // namespace leash
