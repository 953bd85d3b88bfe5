#include "core/base/Folders.h"
#include "tests/support/JobTest.h"

namespace leash::test {
namespace {

class FirstRelease : public JobTest {
protected:
    FirstRelease()
    {
        setenv("TZ", "UTC", 1);
        fs::copy(sample / "config", folders::config());
        fs::copy(sample / "state", folders::state(), fs::copy_options::recursive);
    }

    /// Today's answer may have more keys.
    void expectAsPrinted(const Words& command, const std::string& file) const
    {
        const auto now = gpuleash(command).json();
        const auto leaves = now.flatten();
        const auto then = Json::parse(readFile(sample / "printed" / file)).flatten();
        for (const auto& [pointer, value] : then.items())
            EXPECT_EQ(leaves.value(pointer, Json("absent")), value) << file << ": " << pointer;
    }

    const fs::path sample = fs::path(GPULEASH_SOURCE) / "tests/releases/5c9e1c9";
};

TEST_F(FirstRelease, ItsQueueAndReportsOpenWhole)
{
    expectAsPrinted({"jobs", "--all", "--json"}, "jobs.json");
    EXPECT_THAT(gpuleash({"wait", "1"}).output, HasSubstr("copied 64"));
}

TEST_F(FirstRelease, ItsHistoryOpensWhole)
{
    expectAsPrinted({"history", "show", "1", "--json"}, "history-1.json");
    expectAsPrinted({"history", "show", "2", "--json"}, "history-2.json");
    EXPECT_EQ(gpuleash({"export", "1", "--format", "csv"}).output, readFile(sample / "printed/dispatches.csv"));
    EXPECT_THAT(gpuleash({"history", "limit"}).output, HasSubstr("at most 64.0 MiB"));
}

TEST_F(FirstRelease, ItsCapsHoldAndItsJobFileRunsAsTheNextJob)
{
    EXPECT_THAT(gpuleash({"cap"}).output, HasSubstr("floor 20 %, at most 70 °C, at most 150 W"));
    const auto outcome = job(sample / "scale.toml");
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_EQ(outcome.report.at("checked"), Json{"w"});
    EXPECT_EQ(outcome.report.at("device_cap_setting"), "auto");
    EXPECT_EQ(gpuleash({"history", "--json"}).json().at("jobs").at(0).at("id"), 3);
}

} // namespace
} // namespace leash::test
