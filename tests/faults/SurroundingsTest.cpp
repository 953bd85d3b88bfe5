#include "tests/faults/FaultTest.h"

#include <csignal>
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

namespace leash::test {
namespace {

using testing::Not;

TEST_F(FaultTest, WithoutAPlatformEveryCommandSaysSo)
{
    const auto without = [&](const Words& arguments) {
        return execute(Words{"env", "OCL_ICD_VENDORS=" + path().string(), program()} + arguments);
    };
    for (const auto* command : {"job", "check"}) {
        const auto outcome = without({command, makeCountingJob()});
        EXPECT_EQ(outcome.status, 4);
        EXPECT_THAT(outcome.errors, HasSubstr("there is no OpenCL device"));
    }
    EXPECT_THAT(without({"devices"}).output, HasSubstr("There is no OpenCL device"));
    EXPECT_EQ(without({"cap", "30"}).status, 0);
    EXPECT_THAT(without(Words{"run", "--"} + wrappedProgram()).errors, HasSubstr("OpenCL error -1001"));
}

TEST_F(FaultTest, WithoutADisplayTheWindowSaysSo)
{
    if (!fs::exists(folders::helper("gpuleash-window")))
        GTEST_SKIP() << "there is no window";
    const auto outcome = execute({"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", "-u", "QT_QPA_PLATFORM", program()});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.errors, HasSubstr("there is no display"));
}

/// Small disks, which only this process and its children see.
class FullDisk : public FaultTest {
protected:
    void SetUp() override
    {
        if (unshare(CLONE_NEWNS) != 0 || mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0)
            GTEST_SKIP() << "mounting a disk takes privileges";
    }

    void TearDown() override
    {
        for (const auto& folder : m_mounted)
            umount2(folder.c_str(), MNT_DETACH);
    }

    fs::path mountAt(const fs::path& folder)
    {
        fs::create_directories(folder);
        EXPECT_EQ(mount("none", folder.c_str(), "tmpfs", 0, "size=16m,mode=0700"), 0);
        return m_mounted.emplace_back(fs::absolute(folder));
    }

    static void fill(const fs::path& folder)
    {
        EXPECT_FALSE(
            FileDescriptor::open(folder / "filler", O_WRONLY | O_CREAT | O_APPEND).write(std::string(17 << 20, 'x')));
    }

    static void expectNoRoom(const Outcome& outcome)
    {
        EXPECT_EQ(outcome.status, 4);
        EXPECT_THAT(outcome.errors, HasSubstr("No space left on device"));
    }

private:
    std::vector<fs::path> m_mounted;
};

TEST_F(FullDisk, AnEarlierResultStays)
{
    write(mountAt("out") / "v.csv", "earlier");
    fill("out");
    expectNoRoom(job(makeCountingJob(), {"--out", "out"}));
    EXPECT_EQ(readFile("out/v.csv"), "earlier");
    EXPECT_EQ(std::distance(fs::directory_iterator("out"), {}), 2);
}

TEST_F(FullDisk, JobsCanStillBeCappedAndCancelledAndTheQueueGoesOn)
{
    const std::array folders{mountAt(folders::state()), mountAt(folders::config()), mountAt(folders::cache())};
    const auto running = detach(makeEndlessJob());
    const auto queued = detach(makeCountingJob(), {"--queue"});
    awaitDispatching(running);
    std::ranges::for_each(folders, fill);

    expectNoRoom(gpuleash({"job", makeCountingJob()}));
    expectNoRoom(gpuleash({"cap", "60"}));
    EXPECT_EQ(gpuleash({"cap", "--json"}).json()["devices"][0]["cap_percent"], 60);
    EXPECT_EQ(gpuleash({"cancel", running}).status, 0);
    EXPECT_THAT(gpuleash({"wait", running}).errors, testing::AnyOf(HasSubstr("full?"), HasSubstr("cancelled")));
    gpuleash({"wait", queued});
    EXPECT_EQ(tryReadFile("v.csv"), countedResult());

    fs::remove(folders[0] / "filler");
    EXPECT_EQ(job(makeCountingJob()).status, 0);
}

TEST_F(FullDisk, RunSaysThatItsReportIsLostAndTheHistoryCanStillBeCleared)
{
    const auto folder = mountAt(folders::state());
    for (int round = 0; round < 8; ++round)
        gpuleash({"run", "--", "true", std::string(20'000, 'x')});
    gpuleash({"history"});
    const auto before = fs::file_size(folder / "history.sqlite3");

    for (const int status : {0, 3}) {
        const auto outcome = gpuleash({"run", "--quiet", "--", "sh", "-c", R"(cat /dev/zero >>"$0" 2>&-; exit $1)",
                                       folder / "filler", std::to_string(status)});
        EXPECT_EQ(outcome.status, status == 0 ? 4 : status);
        EXPECT_THAT(outcome.errors, HasSubstr("its report could not be stored"));
        fs::remove(folder / "filler");
    }
    gpuleash({"history"});
    fill(folder);
    const auto cleared = gpuleash({"history", "clear"});
    EXPECT_EQ(cleared.status, 0) << cleared.errors;
    EXPECT_LT(fs::file_size(folder / "history.sqlite3"), before / 2);
}

TEST_F(FullDisk, ABoardWithoutRoomIsAnErrorAndNoCrash)
{
    const auto folder = mountAt(folders::runtime());
    fill(folder);
    expectNoRoom(gpuleash({"jobs"}));
    fs::remove(folder / "filler");
    EXPECT_EQ(gpuleash({"jobs"}).status, 0);
    fill(folder);
    expectNoRoom(gpuleash({"job", makeCountingJob()}));
    fs::remove(folder / "filler");
    EXPECT_EQ(job(makeCountingJob()).status, 0);
}

/// Permissions do not bind root, so these make up two users, with a copy of the programs that they can reach.
class OrdinaryUsers : public FaultTest {
protected:
    void SetUp() override
    {
        if (geteuid() != 0 || execute(as(m_first, {"true"})).status != 0)
            GTEST_SKIP() << "becoming another user takes root";
        std::string name = "/tmp/gpuleash-users-XXXXXX";
        m_root = mkdtemp(name.data());
        fs::current_path(m_root);
        const auto prefix = program().parent_path().parent_path();
        fs::create_directories("bin");
        fs::create_directories("share");
        execute({"cp", "-RL", prefix / "libexec", "."});
        execute({"cp", "-RL", folders::data(), "share"});
        execute({"cp", program(), wrappedProgram().front(), "bin"});
        for (const auto& file : {makeCountingJob(), makeEndlessJob(), std::string("k.cl"), std::string("endless.cl")})
            fs::copy(path() / file, ".");
        for (const auto* folder : {"home", "other", "out"})
            fs::create_directory(folder);
        execute({"chmod", "-R", "a+rX", "."});
        execute({"chown", std::to_string(m_first), "home", "out"});
        execute({"chown", std::to_string(m_first + 1), "other"});
    }

    void TearDown() override
    {
        if (m_root.empty())
            return;
        owner({"cancel", "--all"});
        owner({"wait", "--all"});
        std::error_code ignored;
        for (const auto& folder : {m_root, runtimeFolder(0), runtimeFolder(1)})
            fs::remove_all(folder, ignored);
    }

    /// With no XDG variable at all.
    Outcome owner(const Words& arguments) const
    {
        return execute(as(m_first, Words{"HOME=" + home().string(), m_root / "bin/gpuleash"} + arguments));
    }

    Outcome stranger(const Words& words) const
    {
        return execute(as(m_first + 1, Words{"HOME=" + (m_root / "other").string()} + words));
    }

    fs::path home() const { return m_root / "home"; }
    fs::path runtimeFolder(int user = 0) const { return fmt::format("/tmp/gpuleash-{}", m_first + user); }

private:
    static Words as(int user, const Words& words)
    {
        const auto id = std::to_string(user);
        Words command{"setpriv", "--reuid", id, "--regid", id, "--clear-groups", "env", "-i", "PATH=/usr/bin:/bin"};
        for (const auto& [name, value] : currentEnvironment()) {
            if (name.ends_with("SAN_OPTIONS") || name == "LD_PRELOAD")
                command.push_back(fmt::format("{}={}", name, value));
        }
        return command + words;
    }

    int m_first = 1'000'000 + 2 * getpid();
    fs::path m_root;
};

TEST_F(OrdinaryUsers, WorkGoesOnWithAReadOnlyHomeAndNoRuntimeFolder)
{
    fs::permissions(home(), fs::perms::owner_write, fs::perm_options::remove);
    EXPECT_EQ(owner({"cap", "80"}).status, 0);
    const auto outcome = owner({"job", "k.toml", "--out", "out"});
    EXPECT_THAT(outcome.output, HasSubstr("cap of 80 %")) << outcome.errors;
    EXPECT_EQ(tryReadFile("out/v.csv"), countedResult());
    EXPECT_THAT(owner({"job", "k.toml", "--out", home()}).errors, HasSubstr("cannot write to the folder"));

    // The program's own driver needs a cache as well.
    const auto wrapped =
        owner({"run", "--", "env", "POCL_CACHE_DIR=out/pocl", "bin/gpuleash-workloads", "chain", "16", "20000", "2"});
    EXPECT_EQ(wrapped.output, execute(wrappedProgram()).output);
    EXPECT_THAT(wrapped.errors, HasSubstr("fully protected"));
    EXPECT_TRUE(fs::is_empty(home()));
}

TEST_F(OrdinaryUsers, StoredCapsHoldInAHomeThatHasBecomeReadOnly)
{
    owner({"cap", "70"});
    owner({"jobs"});
    execute({"chmod", "-R", "a-w", home()});
    fs::remove_all(runtimeFolder());
    const auto outcome = owner({"job", "k.toml", "--out", "out"});
    EXPECT_THAT(outcome.output, HasSubstr("cap of 70 %")) << outcome.errors;
    EXPECT_THAT(owner({"cap", "40"}).errors, HasSubstr("Permission denied; running jobs have the new cap"));
}

TEST_F(OrdinaryUsers, AnotherCanNeitherReadNorSteerOurJobs)
{
    // As a careless backup would bring them back.
    owner({"cap", "50"});
    owner({"jobs"});
    execute({"chmod", "-R", "a+rwX", home()});
    ASSERT_EQ(owner({"job", "endless.toml", "--detach", "--out", "out"}).output, "1\n");

    EXPECT_EQ(stranger({"bin/gpuleash", "jobs", "--json"}).json()["jobs"], Json::array());
    const auto state = "XDG_STATE_HOME=" + (home() / ".local/state").string();
    EXPECT_THAT(stranger({state, "bin/gpuleash", "jobs"}).output, Not(HasSubstr("endless")));
    EXPECT_NE(stranger({state, "bin/gpuleash", "cancel", "1"}).status, 0);
    stranger({"XDG_CONFIG_HOME=" + (home() / ".config").string(), "bin/gpuleash", "cap", "1"});
    for (const auto& folder : {runtimeFolder(), home() / ".local/state/gpuleash", home() / ".config/gpuleash"})
        EXPECT_THAT(stranger({"ls", folder}).errors, HasSubstr("Permission denied"));

    EXPECT_EQ(owner({"jobs", "--json"}).json()["jobs"][0]["status"], "running");
    EXPECT_EQ(owner({"cap", "--json"}).json()["devices"][0]["cap_percent"], 50);
}

TEST_F(OrdinaryUsers, ARuntimeFolderThatAnotherHasMadeIsRefused)
{
    stranger({"mkdir", "-m", "777", runtimeFolder()});
    EXPECT_THAT(owner({"jobs"}).errors, HasSubstr("must be a folder of yours with mode 0700"));
    EXPECT_TRUE(fs::is_empty(runtimeFolder()));
}

} // namespace
} // namespace leash::test
