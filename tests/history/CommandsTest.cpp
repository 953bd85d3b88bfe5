#include "core/base/Folders.h"
#include "core/base/Text.h"
#include "core/history/store/Database.h"
#include "core/history/store/History.h"
#include "core/history/store/RecorderLink.h"
#include "core/jobs/queue/Jobs.h"
#include "tests/support/JobTest.h"

#include <csignal>

namespace leash::test {
namespace {

using testing::Not;

class HistoryTest : public JobTest {
protected:
    /// Saves 3 + FACTOR * each number of data.csv, by way of two headers.
    std::string makeScalingJob() const
    {
        write("common/factor.h", "#define FACTOR 2\n");
        write("job/inc/scale.h", "#include \"../../common/factor.h\"\n");
        write("job/data.csv", "10\n20\n");
        write("job/k.cl",
              "#include <scale.h>\nkernel void k(global int *v) { size_t i = get_global_id(0);\n"
              "v[i] = 3 + FACTOR * v[i]; if (i == 0) printf(\"hello\\n\"); }\n");
        return write(
            "job/=sum.toml",
            "source = 'k.cl'\noptions = '-I inc'\nglobal = 2\n[args]\nv = { file = 'data.csv', save = 'v.csv' }");
    }

    static Json past() { return gpuleash({"history", "--json"}).json().at("jobs"); }
    static Json shown(const std::string& id) { return gpuleash({"history", "show", id, "--json"}).json(); }
};

TEST_F(HistoryTest, AJobIsThereWholeAsSoonAsItHasEnded)
{
    const auto report = job(makeScalingJob(), {"--cap", "50"}).report;
    const auto listed = past();
    ASSERT_EQ(listed.size(), 1);
    EXPECT_EQ(listed[0]["report"]["dispatches"], report["dispatches"]);
    EXPECT_THAT(listed[0]["command"].get<std::string>(), HasSubstr("--cap 50"));
    const auto details = shown("1");
    EXPECT_EQ(details["output"], "hello\n");
    EXPECT_EQ(details["gaps"], Json::array());
    EXPECT_EQ(details["sources"].size(), 4);
    EXPECT_EQ(details["sources"][3]["text"], "#define FACTOR 2\n");
    EXPECT_EQ(details["phases"].back()["phase"], "finishing");

    const auto csv = gpuleash({"export", "1", "--format", "csv"}).output;
    EXPECT_EQ(std::ranges::count(csv, '\n') - 1, report["dispatches"]);
    EXPECT_THAT(csv, HasSubstr("\n1,\"'=sum\",\"k\","));
    EXPECT_THAT(gpuleash({"export", "1", "--telemetry"}).output, HasSubstr(",50,setting,"));
    double microseconds = 0;
    for (const auto& event : Json(gpuleash({"export", "1", "--format", "trace"}).json().at("traceEvents")))
        microseconds += event["ph"] == "X" ? event["dur"].get<double>() : 0;
    EXPECT_NEAR(microseconds / 1e6, listed[0]["gpu_s"], 1e-8);

    for (const auto& words : {Words{"export", "2"}, {"export", "1", "--format", "xml"}, {"history", "delete", "2"}})
        EXPECT_EQ(gpuleash(words).status, 2) << words[1];
    EXPECT_EQ(gpuleash({"history", "delete", "1"}).status, 0);
    EXPECT_TRUE(past().empty());
}

TEST_F(HistoryTest, ARerunHasTheOldSourceAndTouchesNoFileOfTheUsers)
{
    const auto file = makeScalingJob();
    job(file);
    write("common/factor.h", "#define FACTOR 100\n");
    job(file);
    const auto again = gpuleash({"history", "rerun", "1"});
    EXPECT_EQ(again.status, 0) << again.errors;
    EXPECT_THAT(again.errors, HasSubstr("factor.h changed since"));
    EXPECT_EQ(readFile("rerun-1/v.csv"), "23\n43\n");
    EXPECT_EQ(readFile("v.csv"), "1003\n2003\n");
    EXPECT_EQ(readFile("common/factor.h"), "#define FACTOR 100\n");

    EXPECT_THAT(gpuleash({"history", "compare", "1", "2"}).output,
                HasSubstr("=== ../common/factor.h\n@@ line 1\n-#define FACTOR 2\n+#define FACTOR 100\n"));
    EXPECT_THAT(gpuleash({"history", "compare", "1", "3"}).output, Not(HasSubstr("@@")));
}

TEST_F(HistoryTest, ARerunSaysWhichDataHasChanged)
{
    write("input.csv", "1\n2\n");
    write("k.cl", "kernel void k(global int *v) { v[get_global_id(0)] *= 2; }");
    job(write("j.toml", "source = 'k.cl'\nglobal = 2\n[args]\nv = { file = 'input.csv' }"));
    EXPECT_THAT(gpuleash({"history", "rerun", "1"}).errors, Not(HasSubstr("input.csv")));
    write("input.csv", "3\n4\n");
    EXPECT_THAT(gpuleash({"history", "rerun", "1"}).errors, HasSubstr("input.csv was written since"));
}

TEST_F(HistoryTest, JobsThatFailedNeverStartedOrWereKilledAreThere)
{
    job(makeJob("kernel void k() { oops }", "global = 1"));
    const auto killed = detach(makeEndlessJob());
    const auto pid = awaitDispatching(killed)["pid"].dump();
    gpuleash({"cancel", detach(makeEndlessJob(), {"--queue"})});
    EXPECT_THAT(gpuleash({"export", killed}).errors, AnyOf(HasSubstr("has not ended"), HasSubstr("no job")));

    const auto status = readFile("/proc/" + pid + "/stat");
    kill(std::stoi(std::string(split(std::string_view(status).substr(status.rfind(')')), ' ').at(2))), SIGKILL);
    ASSERT_TRUE(eventually([] { return past().size() == 3; }));
    const auto jobs = past();
    EXPECT_EQ(jobs[0]["status"], "cancelled");
    EXPECT_THAT(jobs[1]["report"]["message"].get<std::string>(), HasSubstr("killed"));
    EXPECT_EQ(jobs[2]["report"]["exit_status"], 3);
    EXPECT_THAT(gpuleash({"history", "show", killed, "--source"}).output, HasSubstr("kernel void endless"));

    // The spool still has them.
    gpuleash({"history", "clear"});
    EXPECT_TRUE(past().empty());
}

TEST_F(HistoryTest, AWrappedProgramIsThereAndTheDoctorIsNot)
{
    const auto selfTest = Words{folders::helper("gpuleash-worker"), "selftest", "0"};
    EXPECT_EQ(gpuleash(Words{"run", "--", "env"} + selfTest).status, 0);
    EXPECT_THAT(gpuleash({"doctor"}).output, HasSubstr("the layer attaches"));
    EXPECT_EQ(gpuleash({"jobs", "--all", "--json"}).json()["jobs"].size(), 1);
    ASSERT_EQ(past().size(), 1);
    const auto details = shown("1");
    EXPECT_THAT(details["command"].get<std::string>(), HasSubstr("gpuleash run -- env "));
    EXPECT_THAT(details["sources"].at(0)["text"].get<std::string>(), HasSubstr("kernel"));
    EXPECT_GT(std::ranges::count(gpuleash({"export", "1"}).output, '\n'), 1);
}

TEST_F(HistoryTest, IdsGoOnAfterTheSpoolIsDeleted)
{
    gpuleash({"run", "--", "true"});
    ASSERT_EQ(past().size(), 1);
    fs::remove_all(folders::state() / "jobs");
    gpuleash({"run", "--", "false"});
    const auto jobs = past();
    ASSERT_EQ(jobs.size(), 2);
    EXPECT_EQ(jobs[0]["name"], "false");
}

TEST_F(HistoryTest, AJobDoesNotDependOnTheHistoryAndIsAddedLater)
{
    const auto file = history::History().path();
    fs::create_directory(file);
    EXPECT_EQ(gpuleash({"run", "--", "true"}).status, 0);
    EXPECT_THAT(gpuleash({"history"}).errors, HasSubstr("cannot open"));
    fs::remove(file);
    EXPECT_THAT(gpuleash({"history", "show", "1"}).output, HasSubstr("only the report was kept"));

    history::Database holder(file);
    holder.exec("BEGIN EXCLUSIVE");
    EXPECT_EQ(gpuleash({"run", "--", "true"}).status, 0);
    holder.exec("COMMIT");
    EXPECT_EQ(shown("2")["gaps"], Json::array());
}

TEST_F(HistoryTest, DispatchesThatTheRingLostAreCounted)
{
    constexpr std::uint64_t sent = 200'000;
    Board board;
    Jobs jobs(board);
    const auto [record, claim, lock] = jobs.begin({.file = "made-up.toml"});
    const history::RecorderLink link(jobs.spool(), record.id, claim.seat);
    board.dispatches(claim.seat).push({.job = JobId{77}, .span = {Clock::now(), Clock::now() + 1s}});
    for (std::uint64_t i = 0; i < sent; ++i) {
        const auto now = Clock::now();
        board.dispatches(claim.seat).push({.job = record.id, .span = {now, now + 10ns}});
    }
    jobs.finish(record, {.exitStatus = ExitStatus::Done, .dispatches = sent});

    history::History history;
    history.refresh();
    const auto recording = history.load(record.id);
    EXPECT_EQ(recording.job.dispatches + recording.job.lost, sent);
    EXPECT_EQ(recording.job.busy, recording.job.dispatches * 10ns);
    EXPECT_LE(recording.dispatches.items.size(), history::SizeLimit().dispatches());
    EXPECT_FALSE(recording.gaps().empty());
}

} // namespace
} // namespace leash::test
