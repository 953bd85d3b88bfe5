#include "core/jobs/file/DataFile.h"
#include "core/jobs/file/Plan.h"
#include "core/jobs/queue/Jobs.h"
#include "core/kernel/model/KernelTool.h"
#include "core/monitor/sensors/Fdinfo.h"
#include "core/monitor/sensors/GpuMetrics.h"
#include "core/monitor/sensors/Telemetry.h"
#include "core/programs/link/Journal.h"
#include "tests/faults/FaultTest.h"
#include "tests/fuzz/RandomKernel.h"

#include <fcntl.h>
#include <regex>

namespace leash::test {
namespace {

/// Good inputs, made bad at random. A reader may refuse one with an Error, and may not fail in any other way.
class Fuzz : public FaultTest {
protected:
    std::string mutated(std::string text)
    {
        static const auto words = split("0|-1|1e308|1e-320|nan|inf|18446744073709551615|9223372036854775808|4294967296|"
                                        "0x|.|,|;|\"|'|\n|\r|\t| |[|]|{|}|(|)|=|^|/|*|#|\\|:|?|n|é|\xFF|\xCB|\xDD|\xC0",
                                        '|');
        for (auto changes = 1 + below(3); changes > 0; --changes) {
            const auto at = below(text.size() + 1);
            switch (below(6)) {
            case 0: text.erase(at, 1 + below(8)); break;
            case 1: text.replace(at, 1, 1, static_cast<char>(below(256))); break;
            case 2: text.insert(at, text.substr(below(text.size() + 1), 1 + below(30))); break;
            case 3: text.insert(at, oneOf(words)); break;
            default: {
                const auto digit = std::min(text.find_first_of("0123456789", at), text.size());
                text.replace(digit, 1, words.at(below(9)));
            }
            }
        }
        return text;
    }

    /// Some inputs have to get through, or only the first check would be tried.
    void feed(int count, const Words& samples, const std::function<void(const std::string&)>& read)
    {
        int accepted = 0;
        for (count *= isFullRun() ? 20 : 1; count > 0 && !HasFailure(); --count) {
            const auto input = mutated(oneOf(samples));
            SCOPED_TRACE(testing::PrintToString(input));
            try {
                read(input);
                ++accepted;
            } catch (const Error& error) {
                EXPECT_STRNE(error.what(), "");
            } catch (const std::exception& error) {
                ADD_FAILURE() << error.what();
            }
        }
        EXPECT_GT(accepted, 0);
    }

    static void plan(const std::string& toml, const Overrides& overrides = {})
    {
        const Signature kernel{.name = "k",
                               .parameters = {{"v", ParameterKind::Buffer, DataType::of(Scalar::Float, 2)},
                                              {"n", ParameterKind::Value, DataType::of(Scalar::UInt)},
                                              {"l", ParameterKind::Local, DataType::of(Scalar::Int)}}};
        const DeviceInfo device{.memoryBytes = 1 << 30,
                                .largestBuffer = 1 << 28,
                                .localBytes = 1 << 15,
                                .largestGroup = 256,
                                .largestGroupSides = {256, 256, 256}};
        overwrite("k.cl", "");
        for (const auto& memory :
             makePlan(JobFile::load(overwrite("j.toml", toml), overrides), {kernel}, device, "out").memories) {
            EXPECT_TRUE(memory.shape.empty() || productOf(memory.shape) == memory.count);
            if (memory.contents)
                memory.contents(memory.count - 1, 1);
        }
    }

    const std::string plainJob =
        "source = 'k.cl'\noptions = \"-DA=1 -D 'B'\"\nglobal = ['n * 2', 4]\nlocal = [2, 2]\n"
        "[args]\nn = 8\nm = 1.5\nl.count = 4\n"
        "v = { shape = [2, 'n'], init = 'random', seed = 3, expect = [1, 2], tolerance = 0.5 }\n";
};

TEST_F(Fuzz, JobFiles)
{
    feed(3000,
         {plainJob,
          "source = \"k.cl\"\n[args]\nn = 0x10\nl = { count = 'n' }\na = { values = [[1, 2], [3, 4]] }\n"
          "[args.b]\ncount = 2\nfill = -1e3\n[[step]]\nkernel = 'k'\nglobal = 6\noffset = 1\nrepeat = 2\n"
          "bind = { v = 'a' }\nswap = ['a', 'b']\n"},
         [](const std::string& toml) { plan(toml); });
}

TEST_F(Fuzz, ExpressionsAndOptions)
{
    feed(1500,
         {"n=max(2, floor(m * 4)) ^ 2 / 1", "n=m > 1 ? mod(7, 4) : log2(8)", "v={count=4, fill='pi * 2'}", "v.seed=7"},
         [&](const std::string& setting) { plan(plainJob, {.settings = {setting}}); });
    feed(500, {"4, min(n, 2)", "[16, 'n']"}, [&](const std::string& sizes) { plan(plainJob, {.global = sizes}); });
}

TEST_F(Fuzz, DataFiles)
{
    const auto readAs = [&](const char* name) {
        return [this, name](const std::string& bytes) {
            const auto type = DataType::named(oneOf(std::array{"float", "uchar", "long3", "half", "double2"})).value();
            const auto array = readDataFile(overwrite(name, bytes), type, std::nullopt);
            EXPECT_EQ(array.bytes().size(), array.count() * type.size);
            EXPECT_TRUE(array.shape.empty() || productOf(array.shape) == array.count());
        };
    };
    feed(3000, {"x,y,z\r\n1,2,3\r\n4,5,6\r\n", "t\n\n\"a\";b\n1,5;2\n3;4\n", "1\n2\n3\n4\n5\n6\n"}, readAs("a.csv"));

    StagedFile file("a.npy");
    writeDataFile(file, "a.npy", Array(DataType::of(Scalar::Short, 3), 4), {2, 2});
    file.commit();
    feed(1000, {readFile("a.npy")}, readAs("a.npy"));
}

TEST_F(Fuzz, TimesAndCaps)
{
    feed(5000, {"2ms", "1.5 min", "500us"}, [](const std::string& text) {
        EXPECT_THAT(parseDuration(text), testing::AllOf(testing::Ge(999ns), testing::Le(24h * 365)));
    });
    const auto isACap = testing::AllOf(testing::Ge(1), testing::Le(100));
    feed(5000, {"40%", "off", "12.5"},
         [&](const std::string& text) { EXPECT_THAT(Cap::parse(text).percent(), isACap); });

    const CapSettings settings("caps.json");
    settings.store("cpu", Cap::automatic());
    settings.changeLimits("cpu", [](CapLimits& limits) { limits.powerW = 100; });
    feed(2000, {readFile("caps.json")}, [&](const std::string& text) {
        overwrite("caps.json", text);
        EXPECT_THAT(settings.capOf("other").percent(), isACap);
        EXPECT_THAT(settings.limitsOf("cpu").floor.percent(), isACap);
    });
}

TEST_F(Fuzz, TheSpool)
{
    job(makeCountingJob(), {"--timeout", "1min", "--slice", "5ms"});
    Board board;
    const Jobs jobs(board);
    const auto file = jobs.spool().pathOf(Stage::Ended, JobId{1});
    feed(3000, {readFile(file)}, [&](const std::string& bytes) {
        overwrite(file, bytes);
        const auto record = jobs.view(JobId{1}).record;
        EXPECT_THAT(record.request.commandLine(), testing::StartsWith("gpuleash"));
        EXPECT_THAT(dump(record.report.value()), HasSubstr("status"));
        summaryOf(record.report.value());
    });
    fs::remove(file);
}

TEST_F(Fuzz, AJournalIsReadOnAfterADamagedEntry)
{
    Journal journal("journal");
    Journal::append("journal",
                    {.device = "a", .kernels = {{.name = "k", .launches = 3}}, .notes = {"note"}, .buildBegun = 7});
    feed(2000, {readFile("journal")}, [&](const std::string& bytes) {
        FileDescriptor::open("journal", O_WRONLY | O_APPEND).write(bytes.substr(0, below(2 * bytes.size())));
        Journal::append("journal", {.device = "whole"});
        const auto entries = journal.read();
        EXPECT_TRUE(!entries.empty() && entries.back().device == "whole");
    });
}

TEST_F(Fuzz, WhatDriversSayOfThemselves)
{
    const std::string client = "drm-client-id:\t4\ndrm-pdev:\t0000:03:00.0\ndrm-memory-vram:\t2 MiB\n"
                               "drm-engine-gfx:\t100 ns\ndrm-cycles-ccs:\t5\ndrm-total-cycles-ccs:\t50\n"
                               "drm-engine-capacity-ccs:\t4\n";
    const auto before = Fdinfo::parse(client).value();
    feed(3000, {client}, [&](const std::string& text) {
        for (const auto& [engine, percent] : Fdinfo::parse(text).value_or(before).percentsSince(before, 1s))
            EXPECT_TRUE(percent >= 0 && percent <= 100) << percent;
    });

    feed(3000, {std::string(300, '\1')}, [&](std::string table) {
        table.resize(4 + below(table.size()));
        table.replace(0, 4,
                      {static_cast<char>(table.size()), static_cast<char>(table.size() >> 8),
                       static_cast<char>(1 + below(3)), static_cast<char>(below(9))});
        if (const auto metrics = GpuMetrics::parse(table, "1002:15BF")) {
            EXPECT_LE(metrics->size, table.size());
            metrics->throttling(metrics);
        }
    });

    const fs::path card = "sys/class/drm/card0/device";
    const std::map<fs::path, std::string> files{
        {card / "uevent", "DRIVER=amdgpu\nPCI_ID=1002:73BF\nPCI_SLOT_NAME=0000:03:00.0\n"},
        {card / "gpu_busy_percent", "55\n"},
        {card / "mem_info_vram_used", "1024\n"},
        {card / "pp_dpm_sclk", "0: 500Mhz\n1: 848Mhz *\n"},
        {card / "power/control", "auto\n"},
        {card / "power/autosuspend_delay_ms", "5000\n"},
        {card / "hwmon/hwmon3/energy1_input", "36500000\n"},
        {card / "hwmon/hwmon3/temp1_input", "56000\n"},
        {"sys/module/amdgpu/parameters/lockup_timeout", "10000,60000\n"},
        {"proc/stat", "cpu  10 0 20 300 4 0 1 0 0 0\n"},
        {"proc/meminfo", "MemTotal: 800 kB\nMemAvailable: 500 kB\n"}};
    for (const auto& [name, text] : files)
        write(name, text);
    const Board board;
    for (int count = isFullRun() ? 6000 : 300; count > 0; --count) {
        const auto [name, text] = oneOf(files);
        overwrite(name, below(2) == 0 ? text : mutated(text));
        Telemetry telemetry(board, {"sys", "proc"});
        telemetry.sample(Instant(1h));
        for (const auto& sample : telemetry.sample(Instant(1h + 1s)))
            EXPECT_TRUE(sample.reading.busyPercent.value_or(0) >= 0 && sample.reading.busyPercent.value_or(0) <= 100);
    }
}

TEST_F(Fuzz, TheRewriterAnswersWhateverTheKernel)
{
    // Words are exchanged for others of their kind, so that many kernels still compile and reach the later passes.
    const std::regex word(
        R"(\b(for|while|if)(?= \()|\b(break|continue|return)(?=;)|\b\d+\b|\b[a-z]\w*\b(?! ?[(\w*])|[<>+*%&^]=?)");
    const auto changed = [&](std::string source) {
        std::vector<std::smatch> words(std::sregex_iterator(source.begin(), source.end(), word), {});
        const auto kindOf = [](const std::smatch& match) {
            const auto first = static_cast<unsigned char>(match.str()[0]);
            return std::tuple(match[1].matched, match[2].matched, std::isalpha(first) != 0, std::isdigit(first) != 0);
        };
        const auto old = oneOf(words);
        std::erase_if(words, [&](const std::smatch& match) { return kindOf(match) != kindOf(old); });
        const auto text = oneOf(words).str();
        return source.replace(old.position(), old.length(), text);
    };
    std::vector<fs::path> cases;
    std::ranges::copy_if(fs::recursive_directory_iterator(casesFolder), std::back_inserter(cases),
                         [](const fs::path& file) { return file.extension() == ".cl" && fs::file_size(file) < 8000; });
    // Damaged, it expands to thousands of errors, over which Clang may rightly be given up on.
    std::erase(cases, casesFolder / "faulty/slow_build_macro.cl");
    std::ranges::sort(cases);

    int rewritten = 0;
    for (int count = isFullRun() ? 1600 : 80; count > 0; --count) {
        const auto file = oneOf(cases);
        auto source = below(3) > 0 ? readFile(file)
                                   : std::string(RandomKernel::preamble()) + RandomKernel::generate(below(1000)).source;
        source = below(4) == 0 ? mutated(source) : changed(changed(source));
        const auto reply = askKernelTool({.path = file, .source = source, .rewrite = true});
        for (const auto& error : reply.errors)
            EXPECT_THAT(error.text, testing::Not(HasSubstr("Clang could not read"))) << source;
        rewritten += !reply.analyses.empty();
    }
    fmt::print("{} reached the rewriter's passes\n", rewritten);
    EXPECT_GT(rewritten, 10);
}

} // namespace
} // namespace leash::test
