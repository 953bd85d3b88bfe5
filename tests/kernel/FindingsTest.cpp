#include "core/base/Text.h"
#include "core/kernel/findings/Check.h"
#include "tests/support/JobTest.h"

#include <fmt/format.h>

#include <regex>

namespace leash::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::IsEmpty;

/// "race error 7".
std::vector<std::string> outlineOf(const Json& findings)
{
    std::vector<std::string> outline;
    for (const Finding finding : findings)
        outline.push_back(
            fmt::format("{} {} {}", finding.id, finding.isError ? "error" : "warning", finding.remark.where.line));
    return outline;
}

Json findingsOf(const std::string& file, const Words& options = {})
{
    const auto outcome = Sandbox::gpuleash(Words{"check", file, "--json"} + options);
    EXPECT_THAT(outcome.errors, IsEmpty());
    return outcome.json().at("findings");
}

class FindingCase : public JobTest, public testing::WithParamInterface<std::string> {};

/// tests/cases/README.md describes these files.
TEST_P(FindingCase, EachKernelGetsTheFindingsMarkedInIt)
{
    const auto file = casesFolder / "findings" / (GetParam() + ".cl");
    const auto source = readFile(file);
    std::map<std::string, Words> options;
    std::map<std::string, Words> expected;
    Words launch;
    std::string kernel;
    unsigned number = 0;
    for (const auto view : split(source, '\n')) {
        const std::string line(view);
        ++number;
        std::smatch match;
        if (line.starts_with("// check:"))
            launch = splitWords(std::regex_replace(line.substr(9), std::regex("\""), "\\\""));
        if (std::regex_search(line, match, std::regex(R"(^kernel void (\w+))")))
            options[kernel = match[1]] = launch;
        if (std::regex_search(line, match, std::regex(R"(// (error|warning)(?:: (\w+))?$)")))
            expected[match[2].matched ? match[2] : kernel].push_back(
                fmt::format("{} {} {}", GetParam(), match.str(1), number));
    }

    for (const auto& [name, words] : options) {
        Words arguments{"--kernel", name};
        for (const auto& word : words) {
            const auto equals = word.find('=');
            if (equals == std::string::npos) {
                arguments.push_back(word);
                continue;
            }
            // A bare number for a pointer is its count.
            const std::regex pointer(fmt::format(R"(void {}\([^)]*\*{}\b)", name, word.substr(0, equals)));
            const bool isCount = word[equals + 1] != '{' && std::regex_search(source, pointer);
            arguments.insert(
                arguments.end(),
                {"--set",
                 isCount ? fmt::format("{}={{count={}}}", word.substr(0, equals), word.substr(equals + 1)) : word});
        }
        const auto findings = findingsOf(file, arguments);
        EXPECT_EQ(outlineOf(findings), expected[name]) << name << ": " << findings;
    }
}

INSTANTIATE_TEST_SUITE_P(Kinds, FindingCase,
                         testing::Values("out-of-bounds", "int-overflow", "float-precision", "divergent-barrier",
                                         "race", "spin-wait", "recursion", "no-effect", "launch-size", "slow-build",
                                         "uninitialised", "misaligned", "division-by-zero", "endless-loop"));

TEST_F(JobTest, FaultyCasesGetTheirFindings)
{
    for (const fs::path& file : fs::directory_iterator(casesFolder / "faulty")) {
        const auto text = readFile(file);
        const std::regex wanted(R"(# finding: (\S+) at line (\d+))");
        const bool isFineHere = text.find("(on a device without") != std::string::npos && job(file).status == 0;
        if (!std::regex_search(text, wanted) || isFineHere)
            continue;
        const auto outline = outlineOf(findingsOf(file));
        for (std::sregex_iterator match(text.begin(), text.end(), wanted); match != std::sregex_iterator(); ++match)
            EXPECT_THAT(outline, testing::Contains(testing::MatchesRegex(match->str(1) + " .* " + match->str(2))))
                << file;
    }
}

TEST_F(JobTest, CorrectCasesAndExamplesHaveNoFindings)
{
    for (const auto& folder : {casesFolder / "clean", casesFolder / "exact", fs::path(GPULEASH_SOURCE) / "kernels"}) {
        for (const fs::path& file : fs::directory_iterator(folder))
            EXPECT_THAT(file.extension() == ".toml" ? findingsOf(file) : Json::array(), IsEmpty()) << file;
    }
}

TEST_F(JobTest, AnErrorStopsAJobUnlessItIsForcedAndAWarningDoesNot)
{
    const auto file = casesFolder / "faulty/row_offset_overflow.toml";
    EXPECT_EQ(gpuleash({"check", file}).status, 1);
    const auto stopped = job(file);
    EXPECT_EQ(stopped.status, 1);
    EXPECT_EQ(stopped.report.at("dispatches"), 0);
    EXPECT_THAT(stopped.errors,
                AllOf(HasSubstr("work-item 2148"), HasSubstr("out[row] = row * pitch;"), HasSubstr("--force")));
    const auto forced = job(file, {"--force"});
    EXPECT_EQ(forced.status, 0);
    EXPECT_THAT(outlineOf(forced.report.at("findings")), ElementsAre("int-overflow error 4"));

    const auto warned = job(casesFolder / "faulty/float_sum_stalls.toml");
    EXPECT_EQ(warned.status, 0);
    EXPECT_THAT(warned.output, HasSubstr("come to 16777216, not 20000000"));

    const auto impossible = job(casesFolder / "faulty/local_size_not_a_divisor.toml", {"--force"});
    EXPECT_EQ(impossible.status, 1);
    EXPECT_THAT(outlineOf(impossible.report.at("findings")), ElementsAre("launch-size error 2"));
}

TEST_F(JobTest, ALaterStepIsNotJudgedByWhatAnEarlierOneOverwrites)
{
    const auto file = makeJob("kernel void mend(global int *at) { at[get_global_id(0)] = get_global_id(0); }\n"
                              "kernel void use(global const int *at, global int *v) { v[at[get_global_id(0)]] = 1; }",
                              "[args]\nat = { count = 4, fill = 99 }\nv = { count = 4 }\n"
                              "[[step]]\nkernel = 'mend'\nglobal = 4\n[[step]]\nkernel = 'use'\nglobal = 4");
    EXPECT_THAT(findingsOf(file), IsEmpty());
}

TEST_F(JobTest, CheckTakesTheDevicesBranchesAndShowsCompileErrors)
{
    const auto* launch = "global = 4\n[args]\nv = { count = 3 }";
    const auto branching =
        makeJob("kernel void k(global int *v) {\n#if __OPENCL_VERSION__ >= 120 && defined cl_khr_fp64\n"
                "v[get_global_id(0)] = 1;\n#else\n#error\n#endif\n}",
                launch);
    EXPECT_THAT(outlineOf(findingsOf(branching)), ElementsAre("out-of-bounds error 3"));
    EXPECT_THAT(gpuleash({"check", makeJob("kernel void k(global int *v) {\n v[0] = missing; }", launch)}).output,
                AllOf(HasSubstr("k.cl:2: error"), HasSubstr("v[0] = missing;"), HasSubstr("[compile-error]")));
}

class Deep : public JobTest {
protected:
    void SetUp() override
    {
        if (!capture({"sh", {"-c", "command -v oclgrind"}}, "", 1min).ending.value().succeeded())
            GTEST_SKIP() << "Oclgrind is not installed";
    }
};

TEST_F(Deep, FindsWhatDependsOnSharedDataAndSaysWhatItLeftOut)
{
    const auto file = makeJob(R"(kernel void k(global int *v) {
        local int place;
        if (get_local_id(0) == 0) place = get_group_id(0) * 8;
        barrier(CLK_LOCAL_MEM_FENCE);
        v[place + get_local_id(0)] = 1; })",
                              "global = 'n'\nlocal = 8\n[args]\nn = 800\nv = { count = 'n - 1' }");
    EXPECT_THAT(findingsOf(file), IsEmpty());
    const auto deep = gpuleash({"check", file, "--deep"});
    EXPECT_EQ(deep.status, 1);
    EXPECT_THAT(deep.output,
                AllOf(HasSubstr("k.cl:5: error: work-item 799 writes"), HasSubstr("97 of the 100 groups")));
    EXPECT_THAT(gpuleash({"check", file, "--deep", "--set", "n=8000000"}).output,
                AllOf(HasSubstr("work-item 7999999 writes"), HasSubstr("1 error, 0 warnings")));
    EXPECT_THAT(outlineOf(findingsOf(casesFolder / "faulty/missing_barrier_in_loop.toml", {"--deep"})),
                ElementsAre("race error 6"));
}

TEST_F(Deep, PassesOnUnsetValuesAndBadPointers)
{
    // The quick checks do not follow cos().
    const auto file = makeJob(R"(kernel void k(global float *v) {
        int one = cos(v[0]), table[2];
        table[0] = 1;
        v[1] = table[one];
        *(global float2 *)(v + 2 + one) = 0; })",
                              "options = '-cl-std=CL3.0'\nglobal = 1\n[args]\nv = { count = 8 }");
    EXPECT_THAT(findingsOf(file), IsEmpty());
    EXPECT_THAT(outlineOf(findingsOf(file, {"--deep"})), ElementsAre("misaligned error 5", "uninitialised warning 4"));
    EXPECT_THAT(outlineOf(findingsOf(casesFolder / "faulty/deep_with_cl3.toml", {"--deep"})),
                ElementsAre("out-of-bounds error 4"));
}

TEST_F(Deep, SaysWhenItCouldCheckNothing)
{
    // Oclgrind lacks this function.
    const auto file = makeJob("kernel void k(global int *v) { v[0] = __builtin_readcyclecounter(); }",
                              "global = 1\n[args]\nv = { count = 1 }");
    const auto outcome = gpuleash({"check", file, "--deep"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.output, AllOf(HasSubstr("--deep could check nothing"), testing::Not(HasSubstr("no findings"))));
}

TEST_F(JobTest, TheOversizedRangeComesFirstWithItsHours)
{
    const auto file = makeJob("void mark(global int *v, int x) { if (x * x < 100) v[x] = 1; }\n"
                              "kernel void k(global int *v) { mark(v, get_global_id(0)); v[10] = 1; }",
                              "global = 1e18\n[args]\nv = { count = 11 }");
    const auto findings = findingsOf(file);
    EXPECT_THAT(outlineOf(findings), testing::IsSupersetOf({"int-overflow error 1"}));
    EXPECT_THAT(
        findings.at(0).get<Finding>().text(),
        AllOf(HasSubstr("k.cl:2: warning"), HasSubstr(" hours or more on "), HasSubstr("beyond the first 10 ")));
}

TEST_F(JobTest, NestedLoopsCountEachAdditionOnce)
{
    EXPECT_THAT(findingsOf("n-body", {"--set", "n=401920"}), IsEmpty());
    EXPECT_THAT(findingsOf("n-body", {"--set", "n=25600000"}).dump(), HasSubstr("makes 25,600,000 additions"));
}

TEST_F(JobTest, AWaitIsNotBlamedOnTheWorkItemThatGetsThrough)
{
    const auto messageOf = [&](const std::string& body) {
        const auto file = makeJob("kernel void k(volatile global int *v) { int id = get_global_id(0);" + body + '}',
                                  "global = 4\n[args]\nv = { values = [1, 0, 0, 0, 0] }");
        return findingsOf(file).at(0).at("message").get<std::string>();
    };
    EXPECT_THAT(messageOf("int ticket = atomic_inc(v + 1); while (v[2] != ticket) { } atomic_inc(v + 2);"),
                HasSubstr("work-items 0 and 1 take turns by v[2]"));
    EXPECT_THAT(messageOf("while (!v[id]) { } v[id + 1] = 1;"), HasSubstr("work-item 1 waits"));
}

TEST_F(JobTest, CheckRefusesTheOptionalFeaturesThatTheDeviceLacks)
{
    const auto outcomeOf = [&](const std::string& version, const std::string& body) {
        const auto file =
            makeJob("int first(int *p) { return *p; }\nkernel void k(global int *v) {\n" + body + '}',
                    fmt::format("options = '-cl-std=CL{}'\nglobal = 1\n[args]\nv = {{ count = 4 }}", version));
        const auto checked = gpuleash({"check", file});
        const auto ran = job(file);
        // PoCL 6 offers the work-group functions, and crashes on them.
        const bool isOffered = ran.status == 0 || (ran.errors.find("crashed") != std::string::npos && !isPocl3());
        EXPECT_EQ(checked.status == 0, isOffered) << body;
        return checked;
    };
    outcomeOf("3.0", "v[1] = first(v);");
    outcomeOf("3.0", "v[1] = work_group_reduce_add(1);");
    outcomeOf("2.0", "atomic_fetch_add((global atomic_int *)v, 1);");
    EXPECT_EQ(outcomeOf("3.0", "int own = 1; v[1] = first(&own);").status, 0);
}

TEST_F(JobTest, CudaIsCalledThatWithTheWordsForOpenCl)
{
    write("k.cu", "#define SIZE 4\n__global__ void k(float *v) {\n__shared__ float s; v[threadIdx.y] = sqrtf(s); }");
    EXPECT_THAT(gpuleash({"check", "k.cu"}).output,
                AllOf(HasSubstr("k.cu:2: error: this is CUDA"),
                      HasSubstr("kernel for __global__, local for __shared__"),
                      HasSubstr("get_local_id(1) for threadIdx.y, sqrt for sqrtf"), HasSubstr("1 error")));
    write("both.cl", "#define __global__ kernel\n__global__ void k(global float *v) { v[0] = missing; }");
    EXPECT_THAT(gpuleash({"check", "both.cl"}).output, HasSubstr("undeclared identifier 'missing'"));
}

TEST_F(JobTest, TheCauseIsNamedForPaddingAndForPrivateMemory)
{
    const auto unpadded = casesFolder / "faulty/host_struct_unpadded.toml";
    const auto namesLayout = AllOf(HasSubstr("Body takes 32 bytes, 12 of them padding"), HasSubstr("8 records of 20"));
    EXPECT_THAT(job(unpadded).errors, namesLayout);
    EXPECT_THAT(job(unpadded, {"--set", "bodies.count=8"}).errors, namesLayout);

    const auto large = job(casesFolder / "faulty/big_private_array_barrier.toml");
    // With a large enough stack, it works.
    if (large.status != 0) {
        EXPECT_THAT(large.errors,
                    AllOf(HasSubstr("'keep' at big_private_array_barrier.cl:3"), HasSubstr("a group of 1024"),
                          testing::Not(HasSubstr("bounds"))));
    }
}

TEST(CheckLaunch, TakesWhatALaunchLeavesOutAsUnknown)
{
    const ToolRequest source{.path = "/program.cl",
                             .source = "#include \"put.h\"\nkernel void k(global int *v, int n) {\n"
                                       "if (get_global_id(0) < n) put(v); }",
                             .headers = {{"put.h", "void put(global int *v) { v[get_global_id(0)] = 1; }"}}};
    const DeviceInfo device{.largestGroup = 64, .largestGroupSides = {64, 64, 64}};
    Launch launch{.kernel = {"k"}, .geometry = {.global = {64, 1, 1}}, .buffers = {{0, {1, 40}}}};
    EXPECT_THAT(checkLaunch(source, launch, device), IsEmpty());
    launch.scalars[1] = 11;
    EXPECT_THAT(outlineOf(checkLaunch(source, launch, device)), ElementsAre("out-of-bounds error 1"));
    launch.buffers.clear();
    EXPECT_THAT(checkLaunch(source, launch, device), IsEmpty());
}

TEST_F(JobTest, AJobOfHoursIsForecastWithItsWarnings)
{
    const auto file = makeJob("kernel void k(global float *v, uint n) { float sum = 0;\n"
                              "for (uint i = 0; i < n; i++) sum += sin(v[i % 7]);\n v[7 + get_global_id(0)] = sum; }",
                              "global = 1_000_000\n[args]\nn = 20_000_000\nv = { count = 1_000_007 }");
    const auto errors = memoryFile();
    const Process command({.program = program(), .arguments = {"job", file}, .descriptors = {{2, errors.number()}}});
    const auto said = [&] { return readFile(fmt::format("/proc/self/fd/{}", errors.number())); };
    ASSERT_TRUE(eventually([&] { return said().find("will take hours") != std::string::npos; })) << said();
    EXPECT_THAT(said(), AllOf(HasSubstr("predicted to take"), HasSubstr("[float-precision]")));
}

} // namespace
} // namespace leash::test
