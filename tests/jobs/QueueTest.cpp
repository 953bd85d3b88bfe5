#include "core/jobs/queue/Jobs.h"
#include "tests/support/RunTest.h"

namespace leash::test {
namespace {

using QueueTest = RunTest;

TEST(JobName, AScriptIsNamedAfterItsFile)
{
    const std::vector<std::pair<Words, std::string>> cases{
        {{"/usr/bin/blender", "scene.blend"}, "blender"},
        {{"python3.11", "-u", "-W", "ignore", "src/train.py", "-c"}, "train.py"},
        {{"env", "-u", "A", "B=1", "python3", "-m", "vllm.serve"}, "vllm.serve"},
        {{"env", "B=1", "./render"}, "render"},
        {{"bash", "-ec", "a | b"}, "bash"},
        {{"python3", "-c", "pass"}, "python3"},
        {{"java", "-Xmx4g", "-jar", "lib/tool.jar"}, "tool.jar"},
        {{"python3"}, "python3"},
        {{"env"}, "env"}};
    for (const auto& [words, name] : cases)
        EXPECT_EQ(JobRequest{.program = words}.name(), name);
}

TEST_F(QueueTest, AGivenNameIsInTheListTheCommandAndTheHistory)
{
    EXPECT_EQ(gpuleash({"run", "--name", "first try", "--", "true"}).status, 0);
    EXPECT_EQ(describe("1")["name"], "first try");
    EXPECT_EQ(describe("1")["command"], "gpuleash run --name 'first try' -- true");
    EXPECT_EQ(gpuleash({"history", "--json"}).json()["jobs"][0]["name"], "first try");
    EXPECT_THAT(gpuleash({"job", "sine-chain", "--name", "two\nlines"}).errors, HasSubstr("--name: "));
}

TEST_F(QueueTest, APausedJobLetsTheNextStartAndAnyCanStartNow)
{
    std::array<std::string, 3> ids;
    std::ranges::generate(ids, [&] { return detach(makeEndlessJob(), {"--queue", "--cap", "1"}); });
    gpuleash({"pause", ids[0]});
    EXPECT_EQ(describe(ids[1])["status"], "running");
    EXPECT_EQ(describe(ids[2])["status"], "queued");
    EXPECT_EQ(gpuleash({"start", ids[2]}).status, 0);
    EXPECT_EQ(describe(ids[2])["status"], "running");

    gpuleash({"cancel", ids[2]});
    gpuleash({"wait", ids[2]});
    EXPECT_THAT(gpuleash({"start", ids[2]}).errors, HasSubstr("has already ended"));
}

TEST_F(QueueTest, AProgramThatFallsIdleLetsTheNextStartThoughNobodyLooks)
{
    const auto wrapped = start({}, Words{"sh", "-c", R"("$@"; echo > sent; exec sleep 600)", "sh"} + client("events"));
    ASSERT_TRUE(eventually([] { return fs::exists("sent"); }));
    Board board;
    Jobs jobs(board);
    const auto next =
        jobs.submit({.outFolder = path(), .program = {"sh", "-c", "echo > next; exec sleep 600"}}, Jobs::Start::InTurn)
            .id;
    ASSERT_TRUE(eventually([] { return fs::exists("next"); }));
    EXPECT_EQ(jobs.view(JobId{1}).activityText(), "idle");

    // It is no child of the idle one, and so does not end with it.
    gpuleash({"cancel", "1"});
    gpuleash({"wait", "1"});
    EXPECT_EQ(jobs.view(next).stage, Stage::Running);
}

TEST_F(QueueTest, AProgramThatWaitsForItsCapIsNotIdle)
{
    Board board;
    Jobs jobs(board);
    const auto tenure = jobs.begin({.cap = Cap::nearest(1), .program = {"slow"}});
    const auto device = board.addDevice("cpu");
    const auto then = Clock::now() - 20s;
    board.seat(tenure.claim.seat).status.update(0, [&](JobStatus& status) {
        status = {.phase = Phase::Dispatching, .phaseSince = then, .device = device, .isLeashed = true};
    });
    const auto isIdleAfterLaunchOf = [&](Duration length) {
        board.account(tenure.claim.seat, device).update(0, [&](JobAccount& account) {
            account = {tenure.record.id};
            account.debt.advance(then, Cap::nearest(1));
            account.debt.reserve(length);
        });
        return jobs.view(tenure.record.id).isIdle;
    };
    EXPECT_FALSE(isIdleAfterLaunchOf(1min));
    EXPECT_TRUE(isIdleAfterLaunchOf(10ms));
    jobs.finish(tenure.record, {});
}

} // namespace
} // namespace leash::test
