#include "core/cap/board/Board.h"
#include "tests/faults/Family.h"
#include "tests/faults/FaultTest.h"

#include <fcntl.h>

namespace leash::test {
namespace {

/// Our own files, as a crash, a failing disk or another version leaves them.
class Damage : public FaultTest {
protected:
    static std::vector<fs::path> filesUnder(const fs::path& folder)
    {
        std::vector<fs::path> files;
        std::ranges::copy_if(fs::recursive_directory_iterator(folder), std::back_inserter(files),
                             [](const fs::directory_entry& entry) { return entry.is_regular_file(); });
        return files;
    }

    static fs::path boardFile()
    {
        auto files = filesUnder(folders::runtime());
        std::erase_if(files, [](const fs::path& file) { return fs::file_size(file) < 1 << 20; });
        return files.at(0);
    }

    std::string noise(std::size_t size)
    {
        std::string bytes(size, '\0');
        std::ranges::generate(bytes, [&] { return static_cast<char>(below(256)); });
        return bytes;
    }

    void expectAJobToWork()
    {
        fs::remove("v.csv");
        const auto outcome = job(makeCountingJob());
        EXPECT_EQ(outcome.status, 0) << outcome.errors;
        EXPECT_EQ(tryReadFile("v.csv"), countedResult());
    }
};

TEST_F(Damage, ABoardIsMadeAfreshUnderTheStoredCap)
{
    adoptOrphans();
    gpuleash({"cap", "70"});
    expectAJobToWork();
    const auto file = boardFile();
    write(folders::runtime() / "board-1", noise(5000));
    for (const auto& damage : std::vector<std::function<void()>>{
             [&] { fs::resize_file(file, 100'000); }, [&] { fs::resize_file(file, fs::file_size(file) + 1); },
             [&] { FileDescriptor::open(file, O_WRONLY).write(noise(4 << 20)); }}) {
        ASSERT_TRUE(eventually([] { return descendants().empty(); }));
        damage();
        expectAJobToWork();
        EXPECT_EQ(Board().cap("cpu").percent(), 70);
    }
}

TEST_F(Damage, ABoardThatIsStillInUseIsNamed)
{
    const Board inUse;
    FileDescriptor::open(boardFile(), O_WRONLY).write(noise(64));
    EXPECT_THAT(gpuleash({"jobs"}).errors, HasSubstr(boardFile().string() + " is damaged"));
}

TEST_F(Damage, NoJobIsSeatedOnABoardThatHasBeenRemoved)
{
    Board board;
    fs::remove(boardFile());
    EXPECT_THAT(errorOf([&] { board.claimSeat(JobId{1}, Cap::off()); }), HasSubstr("has been removed"));
}

TEST_F(Damage, AJobOnAnotherBoardIsNotCalledEnded)
{
    const auto id = detach(makeEndlessJob());
    EXPECT_THAT(execute({"env", "XDG_RUNTIME_DIR=" + path().string(), program(), "cancel", id}).errors,
                HasSubstr("another XDG_RUNTIME_DIR"));
}

TEST_F(Damage, CapsThatCannotBeTrustedLetNothingRun)
{
    const auto caps = folders::config() / "caps.json";
    for (const auto& text : {noise(100), std::string(), std::string(R"({"version": 1, "all": "x", "devices": {}})")}) {
        write(caps, text);
        const auto outcome = gpuleash({"job", makeCountingJob()});
        EXPECT_EQ(outcome.status, 2);
        EXPECT_THAT(outcome.errors, HasSubstr("caps.json is damaged; `gpuleash cap 90`"));
    }
    EXPECT_EQ(gpuleash(Words{"run", "--"} + wrappedProgram()).status, 2);
    EXPECT_EQ(gpuleash({"cap", "90"}).status, 0);
    expectAJobToWork();

    const std::string newer = R"({"version": 2, "all": 50, "devices": {}, "more": 1})";
    write(caps, newer);
    EXPECT_THAT(gpuleash({"cap", "40"}).errors, HasSubstr("from a newer GPU Leash"));
    EXPECT_EQ(readFile(caps), newer);
}

TEST_F(Damage, ACacheChangesNoResult)
{
    // Which branch is taken comes from the cache.
    const auto file = makeJob("kernel void k(global int *v, int n) {\n#if __OPENCL_VERSION__ >= 120\n"
                              "for (int i = 0; i < n; ++i) v[0] += __OPENCL_VERSION__ % 7;\n#endif\n}",
                              "global = 1\n[args]\nn = 100\nv = { count = 1, save = 'v.csv' }");
    expectExact(file);
    const auto right = readFile("cut/v.csv");
    for (const bool isSubtle : {true, false}) {
        const auto files = filesUnder(folders::cache());
        ASSERT_FALSE(files.empty());
        for (const auto& entry : files) {
            auto bytes = readFile(entry);
            if (const auto digit = bytes.find_last_of("0123456789"); digit != std::string::npos)
                bytes[digit] ^= 1;
            overwrite(entry, isSubtle ? bytes : noise(bytes.size() / 2));
        }
        EXPECT_EQ(job(file, {"--slice", "min"}).status, 0);
        EXPECT_EQ(readFile("v.csv"), right);
    }
}

TEST_F(Damage, TheQueueGoesOnPastRecordsThatCannotBeRead)
{
    const auto first = detach(makeEndlessJob(), {"--queue"});
    std::vector<std::string> ids(3);
    std::ranges::generate(ids, [&] { return detach(makeCountingJob(), {"--queue"}); });
    write(folders::state() / "jobs/queue" / ids[0], noise(300));
    write(folders::state() / "jobs/queue" / ids[1], pack({{"version", 2}}));
    gpuleash({"cancel", first});
    EXPECT_THAT(gpuleash({"wait", ids[0]}).errors, HasSubstr("was damaged"));
    EXPECT_THAT(gpuleash({"wait", ids[1]}).errors, HasSubstr("from a newer GPU Leash"));
    EXPECT_EQ(gpuleash({"wait", ids[2]}).status, 0);
}

TEST_F(Damage, NoiseInAllOfTheStateStopsNoJob)
{
    expectAJobToWork();
    for (const auto& file : filesUnder(folders::state()))
        overwrite(file, noise(5000));
    EXPECT_EQ(gpuleash({"jobs", "--all"}).status, 0);
    expectAJobToWork();
}

TEST_F(Damage, TheWindowOpensWithDamagedSettings)
{
    if (!fs::exists(folders::helper("gpuleash-window")))
        GTEST_SKIP() << "there is no window";
    write(folders::config() / "window.ini",
          "[General]\ngeometry=@ByteArray(\\x1\\xd9)\nstate=@Variant(\n" + noise(2000));
    auto environment = currentEnvironment();
    environment["QT_QPA_PLATFORM"] = "offscreen";
    const Process window({program(), {"--start", makeCountingJob()}, environment});
    ASSERT_TRUE(eventually([] { return gpuleash({"jobs", "--all", "--json"}).json()["jobs"].size() == 1; }));
    EXPECT_EQ(gpuleash({"wait", "1"}).status, 0);
}

} // namespace
} // namespace leash::test
