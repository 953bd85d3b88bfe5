#include "core/base/Lease.h"
#include "core/cap/board/DispatchFeed.h"
#include "core/cap/board/Throttle.h"
#include "core/jobs/queue/Jobs.h"
#include "tests/faults/Family.h"
#include "tests/faults/FaultTest.h"

#include <csignal>
#include <fcntl.h>
#include <thread>

namespace leash::test {
namespace {

using testing::IsEmpty;

/// One job that must go on under the cap, whatever happens to the processes beside it.
class Signals : public FaultTest {
protected:
    static constexpr double cap = 0.5;

    void SetUp() override
    {
        adoptOrphans();
        gpuleash({"cap", "50"});
        bystander = detach(makeEndlessJob());
        awaitDispatching(bystander);
        m_bystanders = descendants();
    }

    void TearDown() override
    {
        for (const auto& [pid, name] : others())
            kill(pid, SIGKILL);
    }

    std::map<int, std::string> others() const
    {
        auto all = descendants();
        std::erase_if(all, [&](const auto& process) { return m_bystanders.contains(process.first); });
        return all;
    }

    static std::unique_ptr<Process> start(const Words& arguments)
    {
        const auto output = FileDescriptor::open("output", O_WRONLY | O_CREAT | O_TRUNC);
        const auto errors = FileDescriptor::open("errors", O_WRONLY | O_CREAT | O_TRUNC);
        auto environment = currentEnvironment();
        environment["QT_QPA_PLATFORM"] = "offscreen";
        return std::make_unique<Process>(Command{
            program(), arguments, environment, {{STDOUT_FILENO, output.number()}, {STDERR_FILENO, errors.number()}}});
    }

    /// The ledger allows a slice of credit, and every job two dispatches in flight, however long those turn out.
    void expectBystanderToGoOn()
    {
        EXPECT_EQ(gpuleash({"cap", "50"}).status, 0);
        EXPECT_EQ(gpuleash({"resume", bystander}).status, 0);
        DispatchFeed feed(board, DispatchFeed::From::Now);
        const auto begin = Clock::now();
        std::vector<DispatchRecord> records;
        ASSERT_TRUE(eventually([&] {
            std::ranges::copy(feed.read(), std::back_inserter(records));
            return std::ranges::count(records, JobId{std::stoull(bystander)}, &DispatchRecord::job) >= 16;
        }));
        const Span window{begin, Clock::now()};
        Duration charged{};
        Duration longest = 10ms;
        for (const auto& record : records) {
            charged += chargeWithin(record, window);
            longest = std::max(longest, record.span.length());
        }
        EXPECT_LE(charged, scaled(window.length(), cap) + 5 * longest);
    }

    void expectNothingLeft()
    {
        EXPECT_TRUE(eventually([&] { return others().empty(); })) << testing::PrintToString(others());
        EXPECT_EQ(gpuleash({"jobs", "--json"}).json()["jobs"].size(), 1);
        EXPECT_EQ(tryReadFile("v.csv").value_or(countedResult()), countedResult());
        EXPECT_TRUE(Json::accept(tryReadFile("report.json").value_or("{}")));
        fs::remove("v.csv");
        fs::remove("report.json");
    }

    /// Files that are locked, or that only a job in progress should have.
    std::vector<fs::path> leftovers() const
    {
        std::vector<fs::path> found;
        for (const fs::path& file : fs::recursive_directory_iterator(path())) {
            const auto name = file.filename().string();
            const auto folder = file.parent_path().filename();
            if (isLocked(file) || name.starts_with(".gpuleash-") || name.starts_with("journal-")
                || name.starts_with("findings-") || folder == "drafts" || folder == "running" || folder == "queue")
                found.push_back(file);
        }
        return found;
    }

    Board board;
    std::string bystander;

private:
    std::map<int, std::string> m_bystanders;
};

TEST_F(Signals, AJobWhoseProcessesAreAllTerminatedIsCancelled)
{
    const auto id = detach(makeEndlessJob());
    awaitDispatching(id);
    // Stopped first, so that the runner cannot end in good order between the signals.
    const auto processes = others();
    for (const int signal : {SIGSTOP, SIGTERM, SIGCONT}) {
        for (const auto& [pid, name] : processes)
            kill(pid, signal);
    }
    EXPECT_EQ(gpuleash({"wait", id}).status, 130);
}

TEST_F(Signals, KillingOrStoppingAnyProcessAtAnyInstantHarmsNoOther)
{
    const auto file = makeCountingJob();
    const auto rightOutput = execute(wrappedProgram()).output;
    std::vector<Words> commands{{"job", file, "--report", "report.json"},
                                Words{"run", "--report", "report.json", "--"} + wrappedProgram()};
    if (fs::exists(folders::helper("gpuleash-window")))
        commands.push_back({"--start", file});

    // How long each takes here. The window never ends by itself.
    std::vector<Duration> lives;
    for (std::size_t kind = 0; kind < commands.size(); ++kind) {
        const auto begin = Clock::now();
        ASSERT_TRUE(kind == 2 || start(commands[kind])->wait().succeeded()) << readFile("errors");
        lives.push_back(kind == 2 ? 1500ms : Clock::now() - begin);
    }

    std::map<std::string, int> hits;
    for (int round = 0, rounds = isFullRun() ? 200 : 15; round < rounds && !HasFailure();) {
        const auto kind = round % commands.size();
        const auto command = start(commands[kind]);
        // Early instants, at which the spool is being changed, are as likely as all the rest.
        const double fraction = static_cast<double>(below(1000)) / 1000;
        std::this_thread::sleep_for(scaled(lives[kind], fraction * fraction));
        const auto candidates = others();
        if (candidates.empty())
            continue;
        const auto [pid, name] = oneOf(candidates);
        const int first = oneOf(std::array{SIGKILL, SIGSTOP});
        const int second = oneOf(std::array{SIGKILL, SIGCONT});
        SCOPED_TRACE(fmt::format("round {}: signals {} and {} to {}", round++, first, second, name));
        ++hits[name];
        kill(pid, first);
        expectBystanderToGoOn();
        if (first == SIGSTOP && others().contains(pid))
            kill(pid, second);

        if (kind == 2)
            command->signal(SIGKILL);
        const auto ending = command->waitUntil(Clock::now() + 2min);
        ASSERT_TRUE(ending);
        if (kind != 2 && first == SIGSTOP && second == SIGCONT) {
            EXPECT_TRUE(ending->succeeded()) << readFile("errors");
        }
        if (ending->succeeded()) {
            EXPECT_EQ(readFile(kind == 0 ? "v.csv" : "output"), kind == 0 ? countedResult() : rightOutput);
        }
        // What the window has queued waits behind the bystander.
        for (Jobs jobs(board); const auto& job : jobs.list()) {
            if (job.stage == Stage::Queued)
                jobs.cancel(job.id());
        }
        expectNothingLeft();
    }
    fmt::print("signalled: {}\n", testing::PrintToString(hits));

    gpuleash({"cancel", bystander});
    EXPECT_EQ(gpuleash({"wait", bystander}).status, 130);
    EXPECT_TRUE(eventually([] { return descendants().empty(); }));
    EXPECT_THAT(leftovers(), IsEmpty());
}

TEST_F(Signals, OneWhoIsStoppedWithALockInHandIsPassedOver)
{
    const auto spool = Jobs(board).spool().lock();
    const auto caps = takeLease(folders::config() / "caps.json.lock");
    EXPECT_EQ(job(makeCountingJob()).status, 0);
    expectBystanderToGoOn();
}

TEST_F(Signals, AStoppedJobCanBeCancelled)
{
    const auto id = detach(makeEndlessJob());
    awaitDispatching(id);
    const auto wrapped = start({"run", "--", besideUs("gpuleash-client"), "endless"});
    ASSERT_TRUE(eventually([&] { return gpuleash({"jobs", "--json"}).json()["jobs"][2]["kernel"].is_string(); }));
    // A recorder is no part of its job.
    for (const auto& [pid, name] : others())
        kill(pid, name.starts_with("gpuleash-record") ? 0 : SIGSTOP);
    expectBystanderToGoOn();

    EXPECT_EQ(gpuleash({"cancel", id, "3"}).status, 0);
    EXPECT_EQ(wrapped->waitUntil(Clock::now() + 2min).value().code, 130);
    EXPECT_EQ(gpuleash({"wait", id}).status, 130);
    expectNothingLeft();
}

TEST_F(Signals, TimeSpentStoppedIsNotPutOnTheLedger)
{
    const auto id = detach(makeEndlessJob());
    const int runner = awaitDispatching(id)["pid"];
    gpuleash({"cap", "off"});
    gpuleash({"pause", bystander});
    DispatchFeed feed(board, DispatchFeed::From::Now);
    ASSERT_TRUE(
        eventually([&] { return std::ranges::count(feed.read(), JobId{std::stoull(id)}, &DispatchRecord::job) > 0; }));
    kill(runner, SIGSTOP);
    std::this_thread::sleep_for(3s);
    kill(runner, SIGCONT);
    gpuleash({"cancel", id});
    gpuleash({"wait", id});
    for (const auto& record : feed.read())
        EXPECT_LT(record.charged, 3s - 100ms);
}

TEST_F(Signals, TimeSpentStoppedIsNotPutDownToTheCompiler)
{
    // The build would hang until its time was up, stopped or not. A machine that is too slow to stop it by then gets
    // more.
    for (Duration limit = 2s;; limit *= 2) {
        const auto started = execute({"env", "OPENCL_LAYERS=" + folders::helper("libfaulty-compiler.so").string(),
                                      "OPENCL_FAULT=hang", program(), "job", makeCountingJob(), "--detach",
                                      "--build-timeout", fmt::format("{}s", limit / 1s)});
        const std::string id(trimmed(started.output));
        Json building;
        ASSERT_TRUE(eventually([&] { return (building = describe(id))["activity"] == "building"; }));
        kill(building["pid"], SIGSTOP);
        const bool wasInTime = describe(id)["pid"] == building["pid"];
        if (wasInTime) {
            std::this_thread::sleep_for(limit + 1s);
            EXPECT_EQ(describe(id)["pid"], building["pid"]);
        }
        gpuleash({"cancel", id});
        EXPECT_EQ(gpuleash({"wait", id}).status, 130);
        if (wasInTime)
            return;
    }
}

TEST_F(FaultTest, AStopIsTakenOutOfEveryDispatchInFlightUnlessAGpuTimedIt)
{
    const auto beStopped = [] {
        Board board;
        const auto claim = board.claimSeat(JobId{1}, Cap::off()).value();
        Throttle cpu(board, claim.seat, claim.seat, board.addDevice("cpu"), 2ms);
        Throttle gpu(board, claim.seat, claim.seat, board.addDevice("card"), 2ms);
        const auto sent = Clock::now();
        execute({"sh", "-c", "kill -STOP $PPID; sleep 2; kill -CONT $PPID"});
        const Span earlier{sent - 5s, sent};
        const Span stopped{sent, Clock::now()};

        EXPECT_EQ(cpu.lessTimeStopped(earlier, false).length(), earlier.length());
        EXPECT_LT(cpu.lessTimeStopped(stopped, false).length(), stopped.length() - 1s);
        EXPECT_LT(gpu.lessTimeStopped(stopped, true).length(), stopped.length() - 1s);
        EXPECT_EQ(gpu.lessTimeStopped(stopped, false).length(), stopped.length());
        _exit(HasFailure() ? 1 : 0);
    };
    // In a child, so that a shell does not see the tests stop.
    EXPECT_EXIT(beStopped(), testing::ExitedWithCode(0), "");
}

TEST_F(FaultTest, AFileThatWasBeingWrittenLeavesNoTrace)
{
    if (!FileDescriptor(open(".", O_WRONLY | O_TMPFILE, 0600)))
        GTEST_SKIP() << "this file system has no files without a name";
    write("out/v.csv", "old");
    const auto dieWhileWriting = [] {
        StagedFile file("out/v.csv");
        file.write("half");
        raise(SIGKILL);
    };
    EXPECT_EXIT(dieWhileWriting(), testing::KilledBySignal(SIGKILL), "");
    EXPECT_EQ(std::distance(fs::directory_iterator("out"), {}), 1);
    EXPECT_EQ(readFile("out/v.csv"), "old");
}

} // namespace
} // namespace leash::test
