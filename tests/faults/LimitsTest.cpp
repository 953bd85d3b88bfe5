#include "core/cap/board/DispatchFeed.h"
#include "core/jobs/queue/Jobs.h"
#include "core/kernel/model/Nesting.h"
#include "tests/faults/FaultTest.h"

#include <set>
#include <thread>

namespace leash::test {
namespace {

std::string repeated(std::string_view text, std::size_t times)
{
    std::string whole;
    while (times-- > 0)
        whole += text;
    return whole;
}

class Limits : public FaultTest {
protected:
    static void expectRefusal(const Words& arguments, int status, const std::string& message)
    {
        const auto outcome = gpuleash(Words{"job"} + arguments);
        EXPECT_EQ(outcome.status, status);
        EXPECT_THAT(outcome.errors.substr(0, 2000), HasSubstr(message));
        const auto checked = gpuleash(Words{"check"} + arguments);
        EXPECT_THAT((checked.output + checked.errors).substr(0, 2000), HasSubstr(message));
    }

    std::string jobWith(const std::string& arguments, const std::string& body = "v[0] = n;") const
    {
        return makeJob("kernel void k(global int *v, int n) {\n" + body + "\n}", "global = 1\n[args]\n" + arguments);
    }
};

TEST_F(Limits, OnTheSizeOfFiles)
{
    for (const auto* name : {"k.cl", "k.toml"}) {
        const auto file = makeCountingJob();
        fs::resize_file(name, (16 << 20) + 1);
        expectRefusal({file}, 2, "is larger than 16.0 MiB");
    }
    expectRefusal({"/dev/zero"}, 2, "is not a plain file");
}

TEST_F(Limits, OnTheSizeOfBuffers)
{
    for (const auto* table : {"{ count = 1e15 }", "{ shape = [1e18, 1e18] }", "{ file = 'huge.bin' }"}) {
        fs::resize_file(overwrite("huge.bin", ""), 1UL << 40);
        expectRefusal({jobWith(std::string("n = 1\nv = ") + table)}, 1, "make it smaller");
    }
    fs::rename("huge.bin", "huge.csv");
    expectRefusal({jobWith("n = 1\nv = { file = 'huge.csv' }")}, 2, "is larger than 2.0 GiB");
}

TEST_F(Limits, OnTheDepthOfAJobFile)
{
    const std::string buffer = "v = { count = 1, expect = 1 }\n";
    const auto bracketed = [&](std::size_t depth) {
        return jobWith(fmt::format("{}n = '{}1{}'", buffer, repeated("(", depth), repeated(")", depth)));
    };
    EXPECT_EQ(job(bracketed(1999)).status, 0);
    expectRefusal({bracketed(100'000)}, 2, "longer than 4,000 characters");

    std::string chain = buffer + "n = 'n0'\n";
    for (int link = 0; link < 1000; ++link)
        chain += fmt::format("n{} = 'n{} + 1'\n", link, link + 1);
    expectRefusal({jobWith(chain)}, 2, "more than 100 deep");
    expectRefusal({jobWith("n = " + repeated("[", 100'000))}, 2, "depth of 256");
    expectRefusal({jobWith("n = " + repeated("{a=", 100'000))}, 2, "depth of 256");
    expectRefusal({jobWith(repeated("a.", 100'000) + "a = 1")}, 2, "more than 256 parts");
}

TEST_F(Limits, OnTheDepthOfAKernel)
{
    const auto expectTooDeep = [&](const std::string& body, const std::string& message) {
        SCOPED_TRACE(body.substr(0, 40));
        expectRefusal({jobWith("n = 1\nv = { count = 1 }", body)}, 3, message);
    };
    constexpr std::size_t depth = 100'000;
    expectTooDeep("v[0] = " + repeated("(", 3000) + "n" + repeated(")", 3000) + ";", "500 parentheses");
    expectTooDeep(repeated("{", depth) + repeated("}", depth), "exceeded maximum of");
    for (const auto* link : {"n + ", "!", "(int)", "n ? 1 : ", "n = "})
        expectTooDeep("v[0] = " + repeated(link, depth) + "n;", "nested too deeply");
    expectTooDeep(repeated("if (n == 1) v[0] = 1; else ", depth) + ";", "k.cl:2: this is nested too deeply");

    // Length alone is no depth.
    for (const auto* part :
         {"if (n) v[0] = -n; else { v[1] = n; }\n", "-1, ", "// +\n", "/* + */", "\"+\\\"+\"", "#define A -1\n"})
        EXPECT_EQ(findTooDeepNesting(repeated(part, 30'000)), std::nullopt) << part;
}

TEST_F(Limits, ManyJobsRunAtOnceAndEachGetsItsTurns)
{
    const auto file = makeEndlessJob();
    gpuleash({"cap", "20"});
    std::vector<std::string> ids(isFullRun() ? 32 : 8);
    std::ranges::generate(ids, [&] { return detach(file, {"--build-timeout", "10min"}); });
    std::ranges::for_each(ids, awaitDispatching);

    const Board board;
    DispatchFeed feed(board, DispatchFeed::From::Now);
    std::set<JobId> served;
    EXPECT_TRUE(eventually([&] {
        for (const auto& record : feed.read())
            served.insert(record.job);
        return served.size() == ids.size();
    }));
    gpuleash({"cancel", "--all"});
    for (const auto& id : ids)
        EXPECT_EQ(gpuleash({"wait", id}).status, 130);
}

TEST_F(Limits, AJobWithoutASeatIsToldToQueue)
{
    Board board;
    std::vector<Board::SeatClaim> claims;
    while (auto claim = board.claimSeat(JobId{1000 + claims.size()}, Cap::off()))
        claims.push_back(std::move(*claim));
    EXPECT_THAT(gpuleash({"job", makeCountingJob()}).errors, HasSubstr("64 jobs are running already; use --queue"));
    claims.pop_back();
    EXPECT_EQ(job(makeCountingJob()).status, 0);
}

TEST_F(Limits, TheSpoolLosesNoJobEvenWithoutItsLock)
{
    constexpr std::size_t threadCount = 4;
    constexpr std::size_t each = 25;
    std::atomic<std::size_t> taken;
    const auto submitAndTake = [&] {
        const Spool spool(path() / "jobs");
        for (std::size_t count = 0; count < each; ++count) {
            JobRecord record;
            auto draft = spool.draft(record);
            spool.publishDraft(record.id, Stage::Queued);
            draft = {};
            for (const auto& queued : spool.list(Stage::Queued))
                taken += spool.takeFromQueue(queued.id) ? 1 : 0;
        }
    };
    {
        std::array<std::jthread, threadCount> threads;
        std::ranges::generate(threads, [&] { return std::jthread(submitAndTake); });
    }
    EXPECT_EQ(taken, threadCount * each);
    EXPECT_EQ(Spool(path() / "jobs").list(Stage::Running).size(), threadCount * each);
}

TEST_F(Limits, AThousandQueuedJobsKeepTheirOrder)
{
    constexpr int queued = 1000;
    const int toRun = isFullRun() ? queued : 3;
    const auto blocker = detach(makeEndlessJob(), {"--cap", "1"});
    const auto file = path() / makeJob("kernel void k(int n) { printf(\"%d\\n\", n); }", "global = 1\n[args]\nn = 0");
    Board board;
    Jobs jobs(board);
    std::vector<JobId> ids;
    for (int n = 0; n < queued; ++n)
        ids.push_back(jobs.submit({file, {.settings = {fmt::format("n={}", n)}}}, Jobs::Start::InTurn).id);
    EXPECT_EQ(gpuleash({"jobs", "--json"}).json()["jobs"].size(), queued + 1);

    for (int n = toRun; n < queued; ++n)
        jobs.cancel(ids[n]);
    gpuleash({"cancel", blocker});
    for (int n = 0; n < toRun; ++n) {
        ASSERT_THAT(gpuleash({"wait", std::to_string(numberOf(ids[n]))}).output,
                    testing::StartsWith(fmt::format("{}\n", n)));
        if (n > 0) {
            ASSERT_EQ(jobs.view(ids[n - 1]).stage, Stage::Ended);
        }
    }
    EXPECT_EQ(jobs.list(true).size(), 200);
}

} // namespace
} // namespace leash::test
