#include "core/base/Folders.h"
#include "core/base/Text.h"
#include "core/jobs/file/Examples.h"
#include "tests/support/RunTest.h"

#include <fmt/format.h>

namespace leash::test {
namespace {

/// Mesa's real driver, from the folder that GPULEASH_MESA names: on llvmpipe and Zink, which execute, and on
/// radeonsi over a kernel driver that does not. With GPULEASH_AMD=full it takes every case and chip in place of a
/// sample.
class RusticlTest : public RunTest {
protected:
    void SetUp() override
    {
        if (!std::getenv("GPULEASH_MESA"))
            GTEST_SKIP() << "GPULEASH_MESA is not set";
    }

    static Words sampleOr(const Words& sample, const Words& rest)
    {
        return currentEnvironment()["GPULEASH_AMD"] == "full" ? sample + rest : sample;
    }

    static Words chips() { return sampleOr({"polaris10"}, {"navi21", "navi31"}); }

    static Words inMesa()
    {
        return {GPULEASH_SOURCE "/tests/amd/in-mesa.sh", currentEnvironment().at("GPULEASH_MESA")};
    }

    static Outcome onLlvmpipe(const Words& command)
    {
        return natively(inMesa() + Words{"RUSTICL_ENABLE=llvmpipe"} + command);
    }

    static Outcome onShim(const std::string& chip, const Words& command)
    {
        const auto preload =
            fmt::format("LD_PRELOAD={}:libamdgpu_noop_drm_shim.so", folders::helper("libsubmissions.so").string());
        return natively(inMesa() + Words{"RUSTICL_ENABLE=radeonsi", "AMDGPU_GPU_ID=" + chip, preload} + command);
    }

    /// Rusticl offers Zink only for a render node, which the shim supplies.
    static Outcome onZink(const Words& command)
    {
        return natively(inMesa()
                        + Words{"RUSTICL_ENABLE=zink", "LIBGL_ALWAYS_SOFTWARE=1",
                                "VK_ICD_FILENAMES=/usr/share/vulkan/icd.d/lvp_icd.json",
                                "LD_PRELOAD=libamdgpu_noop_drm_shim.so"}
                        + command);
    }

    /// With a libclc that does not suit it, Rusticl builds no kernel that calls sin(), even without us.
    static bool lacksMathLibrary()
    {
        const auto native = onShim("polaris10", {besideUs("gpuleash-workloads"), "tiny", "256", "0", "1"});
        return native.status != 0 && native.errors.find("libclc") != std::string::npos;
    }

    static Words exactCases()
    {
        Words all;
        for (const fs::path& file : fs::directory_iterator(casesFolder / "exact")) {
            if (file.extension() == ".toml")
                all.push_back(file);
        }
        std::ranges::sort(all);
        return all;
    }

    /// Those whose twins spill where the original does not, or keep under three quarters of its waves.
    static Words heavyTwins(const std::string& chip, const std::string& compiler, const Words& jobs)
    {
        const auto outcome = onShim(chip,
                                    Words{"RUSTICL_DEBUG=nir", "AMD_DEBUG=cs,asm,use" + compiler,
                                          "MESA_SHADER_CACHE_DISABLE=true", besideUs("gpuleash-occupancy")}
                                        + jobs);
        EXPECT_EQ(outcome.status, 0) << outcome.errors;
        const auto lines = split(trimmed(outcome.output), '\n');
        EXPECT_GE(lines.size(), jobs.size());
        Words heavy;
        for (const auto line : lines) {
            auto kernel = Json::parse(line);
            const auto spills = [&](const char* which) {
                return kernel[which].at("spilled_scalars") > 0 || kernel[which].at("spilled_vectors") > 0
                    || kernel[which].at("scratch") > 0;
            };
            kernel.erase("source");
            if ((spills("twin") && !spills("original"))
                || 4 * kernel["twin"].at("waves").get<int>() < 3 * kernel["original"].at("waves").get<int>())
                heavy.push_back(dump(kernel));
        }
        return heavy;
    }
};

TEST_F(RusticlTest, CutJobsAreExact)
{
    const auto all = exactCases();
    for (const auto& file : sampleOr({all.at(0), all.at(7), all.at(14), all.back()}, all)) {
        SCOPED_TRACE(file);
        const auto plain = onLlvmpipe({program(), "job", file, "--protection", "whole", "--force", "--out", "plain"});
        const auto cut = onLlvmpipe({program(), "job", file, "--slice", "min", "--out", "cut", "--report", "cut.json"});
        ASSERT_EQ(plain.status, 0) << plain.errors;
        ASSERT_EQ(cut.status, 0) << cut.errors;
        const auto saved = Json::parse(readFile("cut.json")).at("saved");
        EXPECT_FALSE(saved.empty());
        for (const fs::path each : saved)
            EXPECT_TRUE(readFile(each) == readFile("plain" / each.filename())) << each;
    }
}

/// Twins for GPUs are unrolled and lack what PoCL needs, so no other test executes them.
TEST_F(RusticlTest, RandomKernelsAreBitForBitAsTheyAreCutForAGpu)
{
    EXPECT_THAT(onLlvmpipe({"RUSTICL_DEVICE_TYPE=gpu", program(), "devices"}).output, HasSubstr(" gpu "));
    const auto count = sampleOr({"3"}, {"40"}).back();
    const auto outcome =
        onLlvmpipe({"RUSTICL_DEVICE_TYPE=gpu", besideUs("gpuleash-fuzz"), "--first", "14", "--count", count});
    EXPECT_THAT(outcome.output, testing::EndsWith("0 stepped down, 0 that the driver fails uncut, 0 faults\n"));
}

TEST_F(RusticlTest, ProgramsGetTheSameResults)
{
    for (const auto& scenario : sampleOr({"events", "userEvents", "waysToWait"},
                                         {"threads", "errors", "memories", "binaries", "imageGroups"})) {
        SCOPED_TRACE(scenario);
        const auto native = onLlvmpipe(client(scenario));
        EXPECT_EQ(native.status, 0) << native.errors;
        fs::remove("saved.bin");
        for (const auto& options : {Words{"--cap", "30"}, Words{"--slice", "min"}}) {
            const auto wrapped = onLlvmpipe(Words{program(), "run"} + options + Words{"--"} + client(scenario));
            EXPECT_EQ(wrapped.output, native.output);
            EXPECT_THAT(wrapped.errors, HasSubstr("fully protected"));
        }
    }
}

TEST_F(RusticlTest, WorkThatReachesVulkanThroughZinkIsChargedOnce)
{
    if (lacksMathLibrary())
        GTEST_SKIP() << "this Mesa cannot build the kernels as they are";
    const Words reads{besideUs("gpuleash-workloads"), "reads", "16", "40", "20"};
    const auto native = onZink(reads);
    ASSERT_EQ(native.status, 0) << native.errors;
    for (const auto& [apis, charged] : {std::pair{"opencl,vulkan", "opencl"}, {"vulkan", "vulkan"}}) {
        SCOPED_TRACE(apis);
        EXPECT_EQ(onZink(Words{program(), "run", "--api", apis, "--report", "report.json", "--"} + reads).output,
                  native.output);
        const auto kernels = Json::parse(readFile("report.json")).at("kernels");
        ASSERT_EQ(kernels.size(), 1) << kernels;
        EXPECT_EQ(kernels[0].at("api"), charged);
        EXPECT_EQ(kernels[0].at("launches"), 20);
    }
}

TEST_F(RusticlTest, ATwinHasDoublesOnceTheDriverOffersThem)
{
    const auto file = makeJob(R"(#ifdef cl_khr_fp64
        typedef double real;
        #else
        typedef float real;
        #endif
        kernel void k(global uint *v, uint n) { for (uint i = 0; i < n; i++) v[0] = v[0] / 2 + sizeof(real); })",
                              "global = 1\n[args]\nn = 50\nv = { count = 1, save = 'v.csv' }");
    for (const auto& [features, limit] : {std::pair{"RUSTICL_FEATURES=", "7"}, {"RUSTICL_FEATURES=fp64", "15"}}) {
        EXPECT_EQ(onLlvmpipe({features, program(), "job", file, "--slice", "min"}).status, 0);
        EXPECT_EQ(trimmed(readFile("v.csv")), limit);
    }
}

TEST_F(RusticlTest, TinyLaunchesShareTheirSubmissions)
{
    if (lacksMathLibrary())
        GTEST_SKIP() << "this Mesa cannot build the kernels as they are";
    for (const auto& chip : chips()) {
        fs::remove("submissions");
        // Batches also end with time, so a long slice keeps a slow machine from making more of them.
        const auto outcome = onShim(chip,
                                    {"SUBMISSIONS_LOG=submissions", program(), "run", "--slice", "20ms", "--",
                                     besideUs("gpuleash-workloads"), "tiny", "256", "0", "2000"});
        EXPECT_THAT(outcome.errors, HasSubstr("2,000 dispatches"));
        EXPECT_LE(fs::file_size("submissions"), 100) << chip;
    }
}

TEST_F(RusticlTest, ADeviceThatRunsNothingIsBlamed)
{
    const auto outcome = onShim("navi31", {program(), "job", makeEndlessJob(), "--force"});
    EXPECT_EQ(outcome.status, 4);
    EXPECT_THAT(outcome.errors, HasSubstr("the fault lies with the device"));
}

TEST_F(RusticlTest, CloverIsListedButNotChosen)
{
    if (!fs::exists(fs::path(inMesa().back()) / "etc/OpenCL/vendors/mesa.icd"))
        GTEST_SKIP() << "this Mesa no longer has Clover";
    write("vendors/a.icd", "libMesaOpenCL.so.1\n");
    const auto runJob = [&] {
        return onShim(
            "polaris10",
            {"OCL_ICD_VENDORS=" + (path() / "vendors").string(), program(), "job", makeEndlessJob(), "--force"});
    };
    EXPECT_THAT(runJob().errors, HasSubstr("Mesa's old Clover"));
    write("vendors/b.icd", "libRusticlOpenCL.so.1\n");
    EXPECT_THAT(runJob().errors, HasSubstr("the fault lies with the device"));
}

TEST_F(RusticlTest, TheExamplesTwinsAreLean)
{
    if (lacksMathLibrary())
        GTEST_SKIP() << "this Mesa cannot build the kernels as they are";
    Words jobs;
    for (const auto& example : examples())
        jobs.push_back(example.path);
    for (const auto& chip : chips()) {
        for (const auto* compiler : {"llvm", "aco"})
            EXPECT_THAT(heavyTwins(chip, compiler, jobs), testing::IsEmpty()) << chip << ' ' << compiler;
    }
}

} // namespace
} // namespace leash::test
