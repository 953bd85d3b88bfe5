#include "core/jobs/file/JobText.h"

#include "core/jobs/file/Examples.h"
#include "tests/support/Sandbox.h"

#include <gtest/gtest.h>

namespace leash {
namespace {

TEST(JobText, HasTheOverridesAndKeepsCommentsAndFiles)
{
    const test::Sandbox sandbox;
    sandbox.write("k.cl", "");
    const auto path = sandbox.write("old/job.toml", R"(# A title
source = "../k.cl" # beside
options = "-DA=1 -D 'B=x y'"
local = 8
[args]
# above
n = 4
[args.v]
file = "a#b.npy"
)");
    const auto job = JobFile::load(
        path, {.global = "n, 2", .local = "", .offset = "0, n", .settings = {"n=2 * 3", "m=1"}, .defines = {"A=2"}});
    const auto text = jobFileText(job, sandbox.path() / "new.toml");
    const auto saved = JobFile::load(sandbox.write("new.toml", text));

    EXPECT_TRUE(text.starts_with("# A title\nsource = \"k.cl\"  # beside\n")) << text;
    EXPECT_NE(text.find("# above\nn = \"2 * 3\"\n"), std::string::npos) << text;
    EXPECT_EQ(saved.options, (std::vector<std::string>{"-D", "B=x y", "-DA=2"}));
    EXPECT_EQ(textOf(saved.steps[0].global.value()), "n, 2");
    EXPECT_FALSE(saved.steps[0].local);
    EXPECT_EQ(textOf(saved.steps[0].offset.value()), "0, n");
    EXPECT_EQ(saved.entry("m")->text, "1");
    EXPECT_EQ(saved.entry("v")->text, R"({ file = "old/a#b.npy" })");
}

TEST(JobText, ReadsBackAsTheSameJobForEveryExample)
{
    const test::Sandbox sandbox;
    for (const auto& example : examples()) {
        const auto job = JobFile::load(example.path);
        const auto target = sandbox.path() / "copy.toml";
        const auto text = jobFileText(job, target);
        const auto copy = JobFile::load(sandbox.write("copy.toml", text));
        EXPECT_EQ(copy.source, job.source.lexically_normal());
        EXPECT_EQ(copy.steps.size(), job.steps.size());
        EXPECT_TRUE(std::ranges::equal(copy.entries, job.entries, {}, &Entry::text, &Entry::text)) << text;
        EXPECT_EQ(jobFileText(copy, target), text);
    }
}

} // namespace
} // namespace leash
