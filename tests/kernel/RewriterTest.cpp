#include "core/kernel/model/KernelTool.h"
#include "tests/fuzz/RandomKernel.h"
#include "tests/support/Sandbox.h"

#include <gmock/gmock.h>

namespace leash {
namespace {

using testing::HasSubstr;

ToolReply rewrite(const fs::path& path, const std::string& source)
{
    ToolRequest request{.path = path, .source = source, .rewrite = true, .target = TwinTarget::Gpu};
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

Capture compileForAmd(const std::string& source, const std::vector<std::string>& flags)
{
    const std::vector<std::string> clang{
        "-x", "cl", "-cl-std=CL1.2", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-nogpulib", "-S", "-o",
        "-",  "-"};
    return capture({"clang-19", test::operator+(clang, flags)}, source, 5min);
}

/// AMD's compiler copes badly with a jump into a loop, which makes an irreducible cycle.
void expectFitForAmd(const ToolReply& reply)
{
    for (const auto& [name, analysis] : reply.analyses) {
        const auto twin = analysis.resumableTwin ? analysis.resumableTwin->source : analysis.rangeTwin.value();
        const auto compiled = compileForAmd(twin, {"-O2"});
        EXPECT_THAT(compiled.output, HasSubstr(".amdhsa_kernel " + name)) << compiled.errors;

        const auto code = compileForAmd(twin, {"-O0", "-emit-llvm", "-Xclang", "-disable-O0-optnone"});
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

TEST(Rewriter, TwinsCompileAsEveryVersionOfTheLanguage)
{
    const auto analysis = analyse("for (uint i = 0; i < n; i++) v[get_global_id(0)] += s[i];");
    for (const std::string version : {"CL1.0", "CL1.1", "CL2.0", "CL3.0"}) {
        for (const auto& twin : {analysis.rangeTwin.value(), analysis.resumableTwin.value().source}) {
            const auto code = compileForAmd(twin, {"-cl-std=" + version, "-O0", "-emit-llvm"});
            EXPECT_THAT(code.output, HasSubstr("@k(")) << code.errors;
            EXPECT_THAT(code.output, testing::Not(HasSubstr("@leash_"))) << "a helper was left to the linker";
        }
    }
}

TEST(Rewriter, BinarySearchesThatEndAreBounded)
{
    for (const auto* search :
         {"int lo = 0, hi = n; while (lo < hi) { int m = (lo + hi) / 2; if (v[m] < 7) lo = m + 1; else hi = m; }",
          "int lo = 0, hi = v[0]; while (lo <= hi) { int m = lo + (hi - lo >> 1); if (v[m] == 7) break;"
          " if (v[m] < 7) lo = m + 1; else hi = m - 1; }",
          "long lo = v[0], hi = v[1], size = hi - lo; while (size > 1) { long m = lo + size / 2;"
          " if (v[m] > 7) hi = m; else lo = m; size = hi - lo; }"})
        EXPECT_FALSE(analyse(search).longLoop) << search;

    for (const auto* endless :
         {"int lo = 0, hi = n; while (lo < hi) { int m = (lo + hi) / 2; if (v[m] < 7) lo = m; else hi = m; }",
          "uint l = 0, h = n; while (l <= h) { uint m = (l + h) / 2; if (v[m] < 7) l = m + 1; else h = m - 1; }",
          "int lo = 0, hi = n; while (lo < hi) { int m = (lo + hi) / 2; if (v[m] < 7) lo++; else hi = m; }",
          "int x = v[0]; while (x > 1) { if (v[1]) continue; x = x / 2; }",
          "int x = v[0]; while (x != 0) { if (v[1]) {} else x = 0; if (v[2]) x = 0; }",
          "int x = v[0]; while (x > 2000000000) { if (v[1]) x = x / 2; }"})
        EXPECT_TRUE(analyse(endless).unboundedLoop) << endless;
}

TEST(Rewriter, LoopsAreBoundedByTheCountersAroundThemAndByWhatACounterIsEverSetTo)
{
    EXPECT_FALSE(analyse("for (int i = 0; i < 16; i++) for (int j = 0; j < i; j++) v[j]++;").longLoop);
    const std::string twoPhases =
        "int i = get_local_id(0); for (int k = 0; k < 2; k++) { while (i < 100) { s[i] = 0; i += 64; }"
        "i = get_local_id(0); }";
    EXPECT_FALSE(analyse(twoPhases).longLoop);
    EXPECT_TRUE(analyse(twoPhases + "i = v[0];").unboundedLoop);
    EXPECT_TRUE(analyse(twoPhases + "i -= 1000;").unboundedLoop);
}

TEST(Rewriter, TripsAreBoundedAsRealKernelsWriteThem)
{
    const LaunchFacts facts{Geometry{.global = {1 << 20, 1, 1}, .local = {64, 1, 1}}, {{2, 100'000}}};
    const auto tripsOf = [&](const std::string& head) {
        const auto analysis = analyse("int x = get_global_id(0); " + head + " v[1] = 0;");
        return analysis.accesses ? analysis.accesses->bounds(facts).most : -1;
    };
    for (const auto& [head, trips] : std::vector<std::pair<std::string, double>>{
             {"for (int i = x - (int)n; i <= x + (int)n; i++)", 200'001},
             {"for (int i = -(int)n; i < 0; i++)", 100'000},
             {"for (int y = x * 4, end = min((int)n, y + 4); y < end; y++)", 4},
             {"int a = s[0]; for (int i = max(a - 3, 0); i < (a + 3 < x ? a + 3 : x); i++)", 6},
             {"for (size_t i = x * n; i < (x + 1) * n; i++)", 100'000},
             {"int i = mad24(x, 2, 1); i += 3; for (; i < n; i += 10)", 10'000},
             {"n /= 2; for (uint i = 0; i < n; i++)", 50'000},
             {"int r = n; if (s[0]) r = 3 * n; for (int i = 0; i < r; i++)", 300'000},
             {"for (int i = 0; i < (int)ceil(n / 4.0f); i++)", 25'000},
             {"int r = clamp((int)s[0], 0, (int)n); for (int i = 0; i < r; i++)", 100'000},
             {"for (uint step = 1; step < n; step *= 2)", 34}})
        EXPECT_NEAR(tripsOf(head), trips, 2) << head;
    for (const auto* head :
         {"int r = s[0]; for (int i = 0; i < r; i++)", "int r = n; while (s[0]) r++; for (int i = 0; i < r; i++)",
          "int a = s[0], b = s[1]; for (int i = a; i < b; i++)",
          "int a = s[0], i = a; a = s[1]; for (; i < a + 1; i++)",
          "int r = 5; int *p = &r; *p = s[0]; for (int i = 0; i < r; i++)",
          "int r = s[0]; if (n) goto past; r = 5; past:; for (int i = 0; i < r; i++)",
          "int r = s[0]; switch (n) { case 0: r = 5; case 1: for (int i = 0; i < r; i++) v[0]++; }",
          "int r = 5; for (int k = 0; k < 2; k++) { for (int i = 0; i < r; i++) v[0]++; r = s[0]; }",
          "int r = 5; if ((r = s[0]) > 0) for (int i = 0; i < r; i++)"})
        EXPECT_EQ(tripsOf(head), -1) << head;
}

TEST(Rewriter, KnowsWhatAnOffsetChanges)
{
    EXPECT_FALSE(analyse("v[get_global_id(0)] = get_local_id(0) + get_local_size(0) + get_work_dim();").seesLaunch);
    for (const std::string function : {"get_global_size", "get_global_offset", "get_group_id", "get_num_groups"})
        EXPECT_TRUE(analyse("v[0] = " + function + "(0);").seesLaunch) << function;
}

TEST(Rewriter, AGpusTwinAddsNoBarrierToATiledLoop)
{
    const auto twin = analyse("uint l = get_local_id(0), sum = 0; for (uint t = 0; t < n; t++) { s[l] = v[t + l];"
                              " barrier(CLK_LOCAL_MEM_FENCE); sum += s[7]; barrier(CLK_LOCAL_MEM_FENCE); } v[l] = sum;")
                          .resumableTwin.value()
                          .source;
    const auto body = twin.substr(0, twin.find("leash_finished:")).substr(twin.find("leash_run:"));
    EXPECT_THAT(body, HasSubstr("barrier ("));
    EXPECT_THAT(body, testing::Not(HasSubstr("barrier(")));
}

TEST(Rewriter, ATwinHoldsOnlyWhatItsKernelNeeds)
{
    const auto reply = rewrite("/k;.cl", R"(typedef struct { int spare_field; } SpareType;
        constant uint spare_table[2] = {1, 2};
        struct Outer { enum { STEP = 3 } kind; struct Inner { uint x; } inner; } __attribute__((packed));
        typedef float4 Hinted;
        constant uint table[2] = {STEP, ';'};
        uint measured(void) { return spare_table[0]; }
        kernel void k(global uint *v);
        #pragma OPENCL FP_CONTRACT OFF
        kernel void spare_kernel(global uint *v) {
            #pragma OPENCL FP_CONTRACT ON
            #pragma OPENCL EXTENSION cl_khr_fp16 : enable
            SpareType spare; k(v); }
        struct Late *same(struct Late *late) { int unused; return late; }
        __attribute__((vec_type_hint(Hinted))) kernel void k(global uint *v) { struct Inner at = {sizeof(measured())};
            while (v[get_global_id(0)]) v[1] += table[at.x % 2] + (half)v[2] + !same(0); })");
    const auto& analysis = reply.analyses.at("k");
    ASSERT_TRUE(analysis.resumableTwin) << analysis.obstacle.value_or(Remark{}).full();
    EXPECT_EQ(analysis.resumableTwin.value().loops.at(0).nest.at(0).line, 15);
    for (const auto& twin : {analysis.rangeTwin.value(), analysis.resumableTwin.value().source}) {
        EXPECT_THAT(twin, testing::Not(testing::ContainsRegex("[Ss]pare[_T]|FP_CONTRACT ON")));
        EXPECT_THAT(twin, HasSubstr("FP_CONTRACT OFF"));
    }
    expectFitForAmd(reply);
}

TEST(Rewriter, LargePrivateArraysDoNotBlowUpTheCode)
{
    const auto file = fs::path(GPULEASH_SOURCE) / "tests/cases/cheap/private_histogram.cl";
    const auto twin = rewrite(file, readFile(file)).analyses.at("private_histogram").resumableTwin.value();
    const auto code = compileForAmd(twin.source, {"-O2", "-emit-llvm"}).output;
    EXPECT_THAT(code, HasSubstr("@private_histogram"));
    EXPECT_LT(std::ranges::count(code, '\n'), 2 * twin.wordsPerItem);
}

TEST(Rewriter, CutsWhateverEndsInASplat)
{
    for (const std::string statement :
         {"f = (float4)(n);", "f += -(float4)((n));", "f = n ? f : (float4)(FLT_MAX);", "f = (float4)((float)('('));",
          "if (any(f > (float4)(i))) f = (float4)(n\n#line 90\n);",
          "float4 g = (float4)(i), h = (float4)(n); f = g + h;"})
        EXPECT_TRUE(
            analyse("float4 f = 0; for (uint i = 0; i < n; i++, f *= (float4)(2)) {" + statement + "} v[0] = f.x;")
                .resumableTwin)
            << statement;
}

TEST(Rewriter, TellsFoldingAColumnFromExchangingInLockStep)
{
    const auto isCut = [](const std::string& loop) {
        return analyse("uint l = get_local_id(0), size = get_local_size(0);" + loop).resumableTwin.has_value();
    };
    EXPECT_TRUE(isCut("for (uint j = l + size; j < n; j += size) s[l] += s[j];"));
    EXPECT_TRUE(isCut("for (uint j = 1; j < n; j++) s[l] += s[j * 256 + l];"));
    EXPECT_FALSE(isCut("for (uint j = l + 1; j < n; j += size) s[l] += s[j];"));
    EXPECT_FALSE(isCut("for (uint j = l + size; j < n; j++) s[l] += s[j];"));
    EXPECT_FALSE(isCut("for (uint j = 1; j < n; j++) s[l] += s[j * 16 + l];"));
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
