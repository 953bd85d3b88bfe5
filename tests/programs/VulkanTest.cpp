#include "core/base/Folders.h"
#include "core/base/Text.h"
#include "tests/support/RunTest.h"

#include <sched.h>

#include <sstream>
#include <thread>

namespace leash::test {
namespace {

/// On lavapipe.
class VulkanTest : public RunTest {
protected:
    static Words client(const Words& scenario) { return Words{besideUs("gpuleash-vulkan-client")} + scenario; }

    /// The user's validation layer lies below ours, so it sees all that we add, and prints what it finds. Its newer
    /// releases would also warn of how older ones have to be set up.
    static Outcome validated(const Words& words)
    {
        return natively(Words{"env", "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation",
                              "VK_LAYER_MESSAGE_ID_FILTER=VALIDATION-SETTINGS",
                              "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT:"
                              "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT"}
                        + words);
    }

    static Outcome runValidated(const Words& options, const Words& wrapped)
    {
        auto outcome = validated(Words{program(), "run", "--timeout", "5min", "--report", "report.json"} + options
                                 + Words{"--"} + wrapped);
        outcome.report = Json::parse(readFile("report.json"));
        EXPECT_EQ(outcome.status, 0) << outcome.errors;
        return outcome;
    }

    /// At the default slice and at the finest. Returns the latter's report.
    static Json expectSameAndValid(const std::string& scenario)
    {
        SCOPED_TRACE(scenario);
        const auto native = validated(client({scenario}));
        EXPECT_EQ(native.status, 0) << native.errors;
        EXPECT_THAT(native.output, testing::Not(HasSubstr("Validation")));
        EXPECT_EQ(runValidated({}, client({scenario})).output, native.output);
        const auto finest = runValidated({"--slice", "min"}, client({scenario}));
        EXPECT_EQ(finest.output, native.output);
        EXPECT_EQ(finest.report.at("notes"), Json::array());
        EXPECT_EQ(finest.report.at("apis"), Json::array({"vulkan"}));
        return finest.report;
    }

    void installUsersLayer()
    {
        fs::create_directory("layers");
        write("layers/users.json",
              dump({{"file_format_version", "1.1.2"},
                    {"layer",
                     {{"name", "VK_LAYER_TEST_users"},
                      {"type", "GLOBAL"},
                      {"library_path", folders::helper("libusers-vulkan-layer.so")},
                      {"api_version", "1.3.0"},
                      {"implementation_version", "1"},
                      {"description", ""}}}}));
    }

    static std::string reasonOf(const Json& report, const std::string& name)
    {
        const auto& kernels = report.at("kernels");
        const auto kernel = std::ranges::find_if(kernels, [&](const Json& each) { return each.at("name") == name; });
        return kernel == kernels.end() ? "it is missing" : kernel->at("reason").dump();
    }
};

TEST_F(VulkanTest, EveryGroupCanGoAloneWithTheSameResult)
{
    const std::map<std::string, int> groups{
        {"state", 3 * 43},         {"pushedDescriptors", 36},  {"mixedCommands", 16},    {"groups", 210 + 40},
        {"waitBeforeSignal", 270}, {"devicesAndThreads", 300}, {"batches", 2 * 17 + 12}, {"stream", 1213}};
    for (const auto& [scenario, count] : groups)
        EXPECT_EQ(expectSameAndValid(scenario).at("dispatches"), count) << scenario;
}

TEST_F(VulkanTest, VkFftGivesTheSameBits)
{
    EXPECT_GE(expectSameAndValid("fft").at("dispatches"), 2);
}

TEST_F(VulkanTest, WhatCannotBeCutExactlyStaysWholeAndSaysWhy)
{
    const auto report = expectSameAndValid("whole");
    EXPECT_EQ(report.at("dispatches"), 4);
    EXPECT_THAT(reasonOf(report, "counts"), HasSubstr("reads the number of work-groups"));
    EXPECT_THAT(reasonOf(report, "waits"), HasSubstr("may wait for each other"));
    EXPECT_THAT(reasonOf(report, "loops"), HasSubstr("indirectly"));
    EXPECT_THAT(reasonOf(report, "flat"), HasSubstr("vkCmdBeginQuery"));
    EXPECT_EQ(run({"--slice", "min", "--protection", "whole"}, client({"state"})).report.at("dispatches"), 3);
}

TEST_F(VulkanTest, BriefSubmitsGoAsTheyAreAndLongOnesAreCut)
{
    const auto brief = run({}, client({"brief"})).report.at("kernels").at(0);
    EXPECT_EQ(brief.at("launches"), 100);
    EXPECT_EQ(brief.at("dispatches"), 100);
    EXPECT_EQ(brief.at("way"), "whole");

    // Each is 6 × 10^8 dependent steps, which no processor does in a few slices.
    for (const auto& shape : {Words{"dispatches=2000"}, {"groups=2000"}}) {
        const auto report = run({"--slice", "1ms"}, client(Words{"load", "submits=1"} + shape)).report;
        EXPECT_EQ(report.at("kernels").at(0).at("launches"), 2);
        EXPECT_GT(report.at("dispatches"), 10) << shape[0];
    }
}

TEST_F(VulkanTest, TheCapHoldsByTheProgramsOwnTimestamps)
{
    for (const auto& shape : {Words{"dispatches=1", "submits=800"}, {"dispatches=400", "submits=2"}}) {
        const auto outcome = run({"--cap", "15", "--slice", "2ms"}, client(Words{"load", "timed=1"} + shape));
        double elapsed = 0;
        double submits = 0;
        double busy = 0;
        for (std::istringstream lines(outcome.output); lines >> elapsed >> submits >> busy;) {}
        const double longest = outcome.report.at("dispatch_ms").at("max").get<double>() / 1000;
        EXPECT_EQ(reasonOf(outcome.report, "loops"), "null");
        EXPECT_GT(busy, 0.02) << "too little work to tell from";
        EXPECT_LT(busy, 0.15 * (1.15 * elapsed + 0.1) + 0.006 + 2 * longest) << outcome.errors;
    }
}

TEST_F(VulkanTest, DrawingIsLeftAloneUnlessItIsAskedFor)
{
    const Words cube{"xvfb-run", "--auto-servernum", "vkcube", "--c", "30"};
    const auto native = validated(cube);
    const auto alone = runValidated({}, cube);
    EXPECT_EQ(alone.output, native.output);
    EXPECT_EQ(alone.report.at("dispatches"), 0);
    EXPECT_THAT(alone.errors, HasSubstr("--graphics"));
    const auto held = runValidated({"--graphics", "--slice", "min"}, cube);
    EXPECT_EQ(held.output, native.output);
    EXPECT_EQ(held.report.at("dispatches"), 30);
}

TEST_F(VulkanTest, ALostDeviceIsPassedOnFromAUsersOwnLayer)
{
    installUsersLayer();
    // The program itself submits only once, so the layer sees our pieces.
    const auto outcome = natively(Words{"env", "VK_LAYER_PATH=layers", "VK_INSTANCE_LAYERS=VK_LAYER_TEST_users",
                                        "LOSE_DEVICE_AT=9", program(), "run", "--slice", "min", "--"}
                                  + client({"groups"}));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.errors, HasSubstr("Vulkan's error -4"));
}

TEST_F(VulkanTest, ValidationIsNotStalledByWorkThatEndsWhileTheHostStillSignals)
{
    installUsersLayer();
    // Some loaders order layers as they find them, and others as they are named.
    const Words lingering{"VK_LAYER_PATH=/usr/share/vulkan/explicit_layer.d:layers", "LINGER_AFTER_SIGNALS=1",
                          "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation:VK_LAYER_TEST_users"};
    // On one processor, the thread that signals gives way to those that it wakes.
    const Words crowded{"taskset", "-c", std::to_string(sched_getcpu())};
    const auto leashed = validated(lingering + crowded + Words{program(), "run", "--"} + client({"waitBeforeSignal"}));
    EXPECT_EQ(leashed.status, 0) << leashed.errors;
    EXPECT_EQ(leashed.output, natively(client({"waitBeforeSignal"})).output);
}

TEST_F(VulkanTest, AProgramIsLeftAloneIfOnlyAnotherApiIsAskedFor)
{
    EXPECT_EQ(run({"--api", "opencl"}, client({"brief"})).report.at("attached"), false);
}

TEST_F(VulkanTest, AJobCanBePausedAndCancelled)
{
    const auto process = start({}, client({"load", "dispatches=50"}));
    ASSERT_TRUE(eventually([] { return !readFile("output").empty(); }));
    gpuleash({"pause", "1"});
    EXPECT_TRUE(eventually([] {
        const auto before = readFile("output");
        std::this_thread::sleep_for(500ms);
        return readFile("output") == before;
    }));
    const auto paused = readFile("output");
    gpuleash({"resume", "1"});
    EXPECT_TRUE(eventually([&] { return readFile("output") != paused; }));
    gpuleash({"cancel", "1"});
    process->wait();
    EXPECT_EQ(describe("1").at("report").at("status"), "cancelled");
}

TEST_F(VulkanTest, ADeviceThatOnlyVulkanOffersIsListedCappedAndExamined)
{
    EXPECT_EQ(gpuleash({"devices", "--json"}).json().at("devices").at(0).at("apis"), Json::array({"opencl", "vulkan"}));

    fs::create_directory("none");
    const Words withoutOpenCl{"env", "OCL_ICD_VENDORS=none", program()};
    const auto capped =
        natively(withoutOpenCl + Words{"cap", "30", "--device", "llvmpipe", "--json"}).json().at("devices");
    ASSERT_EQ(capped.size(), 1);
    EXPECT_EQ(run({}, client({"brief"})).report.at("device_cap_percent"), 30);
    EXPECT_THAT(natively(withoutOpenCl + Words{"doctor"}).output, HasSubstr("the Vulkan layer attaches"));
}

TEST_F(VulkanTest, LlamaCppGivesTheSameLogits)
{
    const char* folder = std::getenv("GPULEASH_LLAMA");
    if (!folder)
        GTEST_SKIP() << "GPULEASH_LLAMA does not name the folder of llama.cpp's programs";
    const auto maker = fs::path(GPULEASH_SOURCE) / "tests/programs/vulkan/made_up_model.py";
    ASSERT_EQ(natively({"/usr/bin/python3", maker, "made-up.gguf", "2", "128"}).status, 0);
    const auto saving = [&](const std::string& into) {
        return Words{"env",
                     "GGML_VK_VISIBLE_DEVICES=0",
                     fs::path(folder) / "llama-debug",
                     "-m",
                     "made-up.gguf",
                     "-ngl",
                     "99",
                     "-c",
                     "256",
                     "-p",
                     "a prompt of some length",
                     "--no-warmup",
                     "--save-logits",
                     "--logits-output-dir",
                     into};
    };
    const auto logitsIn = [](const std::string& into) { return readFile(into + "/llamacpp-made-up.bin"); };
    ASSERT_EQ(natively(saving("native")).status, 0);
    const auto usual = run({}, saving("usual"));
    const auto finest = run({"--slice", "min"}, saving("finest"));
    EXPECT_GT(finest.report.at("dispatches"), usual.report.at("dispatches"));
    EXPECT_EQ(logitsIn("usual"), logitsIn("native"));
    EXPECT_EQ(logitsIn("finest"), logitsIn("native"));
}

} // namespace
} // namespace leash::test
