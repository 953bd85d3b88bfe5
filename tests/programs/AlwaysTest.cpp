#include "tests/support/JobTest.h"

#include "core/base/Text.h"

#include <fmt/format.h>

namespace leash::test {
namespace {

using testing::Not;

constexpr auto paintEntry = R"([Desktop Entry]
Type=Application
Name=Paint
Name[de]=Malen
Exec=env "MODE=a b" paint --title "say \\"\\$1\\"" %U
DBusActivatable=true
Actions=new;

[Desktop Action new]
Name=New
Exec=paint --new
)";

/// A user with a home of an awkward name, and a program that says how it was started.
class AlwaysTest : public JobTest {
protected:
    AlwaysTest()
    {
        fs::create_directory(home);
        install("usr/bin/paint");
        write("usr/share/applications/org.example.Paint.desktop", paintEntry);
        write("usr/share/applications/other.desktop", "[Desktop Entry]\nType=Application\nName=O\nExec=true\n");
        environment.erase("XDG_DATA_HOME");
        environment["HOME"] = home;
        environment["XDG_DATA_DIRS"] = path() / "usr/share";
        environment["PATH"] =
            fmt::format("{}:{}:/usr/bin:/bin", wrapper.parent_path().string(), (path() / "usr/bin").string());
    }

    fs::path install(const fs::path& file, const std::string& more = {}) const
    {
        auto written =
            write(file, "#!/bin/sh\nprintf '[%s]' \"${GPULEASH_RUN_JOBS:+leashed}\" \"$@\"\n" + more + "\nexit 7\n");
        fs::permissions(written, fs::perms::owner_all);
        return written;
    }

    Outcome asUser(const fs::path& command, const Words& arguments) const
    {
        const auto result = capture({command, arguments, environment}, "", 5min);
        return {result.ending.value().code.value_or(-1), result.output, result.errors};
    }

    Outcome always(const Words& arguments) const { return asUser(program(), Words{"always"} + arguments); }
    Outcome type(const std::string& line) const { return asUser("/bin/sh", {"-c", line}); }
    static Json allJobs() { return gpuleash({"jobs", "--all", "--json"}).json().at("jobs"); }

    const fs::path home = path() / "it's $a \"home\"";
    const fs::path wrapper = home / ".local/bin/paint";
    const fs::path entry = home / ".local/share/applications/org.example.Paint.desktop";
    Environment environment = currentEnvironment();
};

TEST_F(AlwaysTest, AProgramStartsLeashedByItsNameAndFromTheMenu)
{
    const auto added = always({"paint", "--cap", "30", "--name", "$(false) 'x'", "--quiet"});
    ASSERT_EQ(added.status, 0) << added.errors;
    EXPECT_EQ(added.errors, "");
    const auto typed = type("paint 'a b' --cap");
    EXPECT_EQ(typed.output, "[leashed][a b][--cap]");
    EXPECT_EQ(typed.status, 7);
    EXPECT_EQ(allJobs().at(0)["cap_setting"], 30);
    EXPECT_EQ(allJobs().at(0)["name"], "$(false) 'x'");

    EXPECT_EQ(asUser("desktop-file-validate", {entry}).output, "");
    EXPECT_THAT(
        readFile(entry),
        testing::AllOf(HasSubstr("Name[de]=Malen"), HasSubstr("DBusActivatable=false"), HasSubstr("/paint\" --new")));
    // The pipe stays open until the program has ended.
    EXPECT_EQ(type("gio launch " + shellQuoted(entry.string()) + " | cat").output, R"([leashed][--title][say "$1"])");

    always({"paint", "--graphics"});
    const auto listed = always({"--json"}).json().at("programs");
    ASSERT_EQ(listed.size(), 1);
    EXPECT_EQ(listed[0]["options"], Json::array({"--graphics"}));
    EXPECT_EQ(listed[0]["program"], (path() / "usr/bin/paint").string());
    EXPECT_EQ(listed[0]["menu_entries"], Json::array({entry}));
}

TEST_F(AlwaysTest, TakingThemBackLeavesNoTrace)
{
    const auto elsewhere = install("opt/draw");
    ASSERT_EQ(always({"paint"}).status, 0);
    ASSERT_EQ(always({elsewhere}).status, 0);
    EXPECT_EQ(type("draw").output, "[leashed]");
    EXPECT_EQ(always({"paint", "--remove"}).status, 0);
    EXPECT_EQ(type("paint").output, "[]");
    EXPECT_EQ(always({elsewhere, "--remove"}).status, 0);
    EXPECT_TRUE(fs::is_empty(home));
    EXPECT_EQ(always({"paint", "--remove"}).status, 2);
}

TEST_F(AlwaysTest, TheUsersOwnFilesAreNeverOverwritten)
{
    write(wrapper, "mine");
    EXPECT_THAT(always({"paint"}).errors, HasSubstr("a file of your own"));
    EXPECT_EQ(always({"paint", "--remove"}).status, 2);
    EXPECT_EQ(readFile(wrapper), "mine");
    fs::remove(wrapper);
    fs::create_symlink("nowhere", wrapper);
    EXPECT_EQ(always({"paint"}).status, 2);
    fs::remove(wrapper);

    write(entry, paintEntry);
    EXPECT_THAT(always({"paint"}).errors, HasSubstr("is your own, and was left as it is"));
    const auto edited = readFile(wrapper) + "# mine\n";
    write(wrapper, edited);
    for (const auto* option : {"--graphics", "--remove"})
        EXPECT_THAT(always({"paint", option}).errors, HasSubstr("has been edited"));
    EXPECT_EQ(readFile(wrapper), edited);
    EXPECT_EQ(readFile(entry), paintEntry);
}

TEST_F(AlwaysTest, AnOverrideThatWasEditedKeepsTheEditAndStillStartsTheProgram)
{
    always({"paint"});
    auto text = readFile(entry);
    write(entry, text.replace(text.find("Name=Paint"), 10, "Name=Mine"));
    EXPECT_THAT(always({"paint", "--remove"}).errors, HasSubstr("has changes of yours"));
    EXPECT_THAT(readFile(entry),
                testing::AllOf(HasSubstr("Name=Mine"), Not(HasSubstr(".local/bin")), Not(HasSubstr("checksum"))));
    EXPECT_EQ(type("gio launch " + shellQuoted(entry.string()) + " | cat").output, R"([][--title][say "$1"])");
}

TEST_F(AlwaysTest, SaysWhenThePathWouldDefeatIt)
{
    const auto system = (path() / "usr/bin").string();
    environment["PATH"] = system;
    EXPECT_THAT(always({"paint"}).errors, HasSubstr("is not on your PATH"));
    environment["PATH"] = system + ':' + wrapper.parent_path().string();
    EXPECT_THAT(always({}).errors, HasSubstr(system + " comes before"));
}

TEST_F(AlwaysTest, TheProgramStartsIfGpuLeashHasGoneOrItHasMoved)
{
    fs::create_directory("copy");
    fs::create_directory("copy/bin");
    fs::copy(program(), "copy/bin/gpuleash");
    ASSERT_EQ(asUser(path() / "copy/bin/gpuleash", {"always", "paint"}).status, 0);
    fs::remove_all("copy");
    environment["PATH"] = fmt::format("{}:{}", wrapper.parent_path().string(), (path() / "moved").string());
    EXPECT_EQ(type("paint 1").output, "[][1]");

    fs::rename("usr/bin", "moved");
    EXPECT_EQ(type("paint 2").output, "[][2]");
    fs::remove_all("moved");
    EXPECT_EQ(type("paint").status, 127);
}

TEST_F(AlwaysTest, AProgramThatStartsItselfIsOneJob)
{
    install("usr/bin/paint", "[ \"$1\" ] || paint again");
    always({"paint"});
    EXPECT_EQ(type("paint").output, "[leashed][leashed][again]");
    EXPECT_EQ(allJobs().size(), 1);
}

TEST_F(AlwaysTest, BadInputChangesNothing)
{
    for (const auto& bad : {Words{"nonesuch"}, Words{"paint", "--cap", "0"}, Words{"paint", "file.png"},
                            Words{"--remove"}, Words{"--cap", "5"}, Words{program()}, Words{"usr/bin"}})
        EXPECT_EQ(always(bad).status, 2) << bad.front();
    EXPECT_TRUE(fs::is_empty(home));
}

TEST_F(AlwaysTest, ARunningProcessCannotBeLeashedAndIsOfferedThis)
{
    const Process running(
        {install("usr/bin/paint", "echo > started; while :; do sleep 0.1; done"), {"a b"}, environment});
    ASSERT_TRUE(eventually([] { return fs::exists("started"); }));
    const auto outcome = asUser(program(), {"run", std::to_string(running.pid())});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.errors,
                testing::AllOf(HasSubstr("is already running"), HasSubstr("paint' 'a b'\n"),
                               HasSubstr("gpuleash always paint\n")));
    EXPECT_TRUE(allJobs().empty());
}

} // namespace
} // namespace leash::test
