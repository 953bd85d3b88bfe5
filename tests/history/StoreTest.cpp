#include "core/base/Folders.h"
#include "core/history/store/Database.h"
#include "core/history/store/Diff.h"
#include "core/history/store/Export.h"
#include "core/history/store/History.h"
#include "tests/support/Sandbox.h"

#include <gmock/gmock.h>

#include <csignal>
#include <random>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace leash::history {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// The nth lasts n % 7 + 1 µs, and they come a millisecond apart.
void addDispatches(Recording& recording, std::size_t count, std::size_t capacity = SIZE_MAX)
{
    for (; count > 0; --count) {
        const auto n = static_cast<std::int64_t>(recording.job.dispatches++);
        DispatchRecord record{recording.job.id, 1, {Instant(n * 1ms), Instant(n * 1ms + (n % 7 + 1) * 1us)}, 1us, 2us};
        record.piece = {.firstGroup = 3, .groups = 4, .launchGroups = 9};
        record.piece.kernel = "=k";
        recording.dispatches.add(DispatchGroup::of(record), capacity);
    }
}

Recording recordingOf(std::uint64_t id, std::size_t dispatches = 0)
{
    Recording recording{{.id = JobId{id}, .request = {.file = "/a/it's.toml"}, .report = Report{ExitStatus::Done}}};
    addDispatches(recording, dispatches);
    return recording;
}

pid_t inChild(const std::function<void()>& work)
{
    const auto pid = fork();
    if (pid != 0)
        return pid;
    try {
        work();
        _exit(0);
    } catch (const std::exception&) {
        _exit(1);
    }
}

Ending endOf(pid_t child)
{
    int status = 0;
    waitpid(child, &status, 0);
    return Ending::ofWaitStatus(status);
}

class StoreTest : public testing::Test {
protected:
    std::vector<std::uint64_t> ids(std::string_view filter = {}) const
    {
        std::vector<std::uint64_t> found;
        for (const auto& job : history.list(filter))
            found.push_back(numberOf(job.id));
        return found;
    }

    std::string integrity() const
    {
        std::string answer;
        Database(history.path()).prepare("PRAGMA integrity_check").next(answer);
        return answer;
    }

    const test::Sandbox sandbox;
    History history;
};

TEST(Thinned, KeepsTotalsAndEverySpikeWithinItsCapacity)
{
    std::mt19937 random(1);
    for (const std::size_t capacity : {2, 7, 100, 1001}) {
        Thinned<DispatchGroup> series;
        std::vector<Duration> lengths;
        for (Instant time; lengths.size() < 5003; time += 1s) {
            lengths.emplace_back(random() % 1'000'000);
            series.add(DispatchGroup::of({.span = {time, time + lengths.back()}}), capacity);
            ASSERT_LE(series.items.size(), capacity);
        }
        series.shrinkTo(capacity / 2);
        auto next = lengths.begin();
        for (const auto& group : series.items) {
            const auto end = next + static_cast<std::int64_t>(group.count);
            EXPECT_EQ(group.longest.span.length(), *std::max_element(next, end));
            EXPECT_EQ(group.busy, std::accumulate(next, end, 0ns));
            EXPECT_TRUE(group.count == series.stride || end == lengths.end());
            next = end;
        }
        EXPECT_EQ(next, lengths.end());
    }
}

TEST(Diff, ShowsWhatChangedWithItsContext)
{
    EXPECT_THAT(differenceOf("a\r\nb\r\n", "a\nb"), ElementsAre());
    EXPECT_THAT(differenceOf("", "a\n"), ElementsAre("@@ line 1", "+a"));
    EXPECT_THAT(differenceOf("1\n2\n3\n4\n5\n6\n7\n8\n9\n", "1\nx\n3\n4\n5\n6\n7\n8\n"),
                ElementsAre("@@ line 1", " 1", "-2", "+x", " 3", " 4", "@@ line 7", " 7", " 8", "-9"));
}

TEST_F(StoreTest, ARecordingComesBackWholeHoweverItWasSavedAndThinned)
{
    auto recording = recordingOf(1);
    recording.job.request.overrides = {.local = "8,8", .settings = {"n=1); DROP TABLE jobs; --"}, .defines = {"A=1"}};
    recording.sources = {{"/a/caf\xE9.cl", std::string("\xFF\0x", 3)}, {"/a/empty.h", ""}, {"/a/large.h", {}}};
    recording.phases = {{}, {Instant(1ms), Phase::Building}};
    for (int batch = 0; batch < 30; ++batch) {
        addDispatches(recording, 37, 101);
        recording.samples.add({.time = Instant(batch * 1s), .setting = Cap::automatic(), .powerW = batch}, 8);
        history.save(recording, {});
        const auto loaded = history.load(JobId{1});
        ASSERT_EQ(dispatchesAsCsv(loaded), dispatchesAsCsv(recording));
        ASSERT_EQ(telemetryAsCsv(loaded), telemetryAsCsv(recording));
        ASSERT_EQ(asJson(loaded), asJson(recording));
        ASSERT_TRUE(loaded.samples.items.back().setting.isAuto());
    }
    EXPECT_THAT(history.load(JobId{1}).gaps(), testing::Contains(HasSubstr("of every 16 dispatches")));
    EXPECT_THAT(dispatchesAsCsv(recording), HasSubstr("\n1,\"it's\",\"'=k\",0.006000000,0.007000,"));
    EXPECT_THAT(ids("drop table"), ElementsAre(1));
    EXPECT_THAT(ids("%"), ElementsAre());
    EXPECT_EQ(fs::status(history.path()).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(StoreTest, TheLimitBoundsTheFileAndTheOldestGo)
{
    const auto limit = SizeLimit::parse("1M");
    history.save(recordingOf(1, 40'000), {});
    history.save(recordingOf(2, 10), {});
    ASSERT_GT(history.size(), limit.bytes);
    history.setLimit(limit);
    EXPECT_EQ(SizeLimit::load().bytes, 1 << 20);
    EXPECT_THAT(ids(), ElementsAre(2));
    for (std::uint64_t id = 3; id < 12; ++id) {
        history.save(recordingOf(id, limit.dispatches()), limit);
        EXPECT_LE(history.size(), limit.bytes);
        EXPECT_EQ(ids().front(), id);
    }
    EXPECT_GT(ids().back(), 3);
    for (const auto* text : {"", "5", "0M", "-1G", "nanM", "9999T", "5 apples"})
        EXPECT_THROW(SizeLimit::parse(text), Error) << text;
}

TEST_F(StoreTest, ANewerSchemaIsRefusedAndLeftAlone)
{
    history.save(recordingOf(1), {});
    Database(history.path()).exec("PRAGMA journal_mode = WAL; PRAGMA user_version = 2");
    const auto bytes = readFile(history.path());
    EXPECT_THROW(history.save(recordingOf(2), {}), Error);
    const auto outcome = sandbox.gpuleash({"history"});
    EXPECT_EQ(outcome.status, 4);
    EXPECT_THAT(outcome.errors, HasSubstr("newer GPU Leash"));
    EXPECT_TRUE(readFile(history.path()) == bytes);
}

TEST_F(StoreTest, ADamagedFileIsSetAsideWithAMessage)
{
    history.save(recordingOf(1, 5000), {});
    const auto sound = readFile(history.path());
    const std::set<std::string> kinds{"not a database, by a long way", sound.substr(0, sound.size() / 2),
                                      sound.substr(0, 4096) + std::string(sound.size() - 4096, 'x')};
    for (const auto& bytes : kinds) {
        replaceFile(history.path(), bytes);
        const auto outcome = sandbox.gpuleash({"history", "--json"});
        EXPECT_EQ(outcome.status, 0);
        EXPECT_TRUE(outcome.json().at("jobs").empty());
        EXPECT_THAT(outcome.errors, HasSubstr("set aside as"));
    }
    std::set<std::string> kept;
    for (const fs::path& file : fs::directory_iterator(folders::state())) {
        if (file.filename().string().starts_with("history-damaged"))
            kept.insert(readFile(file));
    }
    EXPECT_TRUE(kept == kinds);
}

TEST_F(StoreTest, AWriterThatIsKilledLeavesOnlyWholeJobs)
{
    for (std::uint64_t round = 1; round <= 12; ++round) {
        const auto writer = inChild([&] {
            for (auto id = round * 1000;; ++id)
                history.save(recordingOf(id, 1000), SizeLimit::parse("1M"));
        });
        ASSERT_TRUE(test::eventually([&] { return !ids().empty() && ids().front() >= round * 1000; }));
        std::this_thread::sleep_for(round * 1ms);
        kill(writer, SIGKILL);
        endOf(writer);
        for (const auto id : ids())
            ASSERT_EQ(history.load(JobId{id}).dispatches.items.size(), 1000);
    }
    EXPECT_EQ(integrity(), "ok");
    EXPECT_THAT(history.notices(), ElementsAre());
}

TEST_F(StoreTest, AFullDiskLosesNothingThatWasThere)
{
    history.save(recordingOf(1, 100), {});
    const auto starved = inChild([&] {
        std::signal(SIGXFSZ, SIG_IGN);
        const rlimit room{history.size() + 8192, RLIM_INFINITY};
        setrlimit(RLIMIT_FSIZE, &room);
        history.save(recordingOf(2, 5000), {});
    });
    EXPECT_EQ(endOf(starved).code, 1);
    EXPECT_THAT(ids(), ElementsAre(1));
    EXPECT_EQ(integrity(), "ok");
    history.save(recordingOf(2, 5000), {});
    EXPECT_THAT(ids(), ElementsAre(2, 1));
}

TEST_F(StoreTest, ThirtyTwoWritersStartAtOnce)
{
    std::vector<pid_t> writers;
    for (std::uint64_t id = 1; id <= 32; ++id) {
        writers.push_back(inChild([&] {
            for (auto recording = recordingOf(id); recording.job.dispatches < 300;) {
                addDispatches(recording, 100);
                history.save(recording, {});
            }
        }));
    }
    for (const auto writer : writers)
        EXPECT_TRUE(endOf(writer).succeeded());
    for (std::uint64_t id = 1; id <= 32; ++id)
        EXPECT_EQ(history.load(JobId{id}).dispatches.items.size(), 300);
}

} // namespace
} // namespace leash::history
