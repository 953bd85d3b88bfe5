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
                                         "race", "spin-wait", "recursion", "no-effect", "launch-size", "slow-build"));

TEST_F(JobTest, FaultyCasesGetTheirFindings)
{
    for (const fs::path& file : fs::directory_iterator(casesFolder / "faulty")) {
        const auto text = readFile(file);
        const std::regex wanted(R"(# finding: (\S+) at line (\d+))");
        if (!std::regex_search(text, wanted))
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

TEST_F(JobTest, DeepFindsWhatDependsOnSharedDataAndSaysWhatItLeftOut)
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
