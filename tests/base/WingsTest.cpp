#include "tests/support/JobTest.h"

namespace leash::test {
namespace {

TEST_F(JobTest, TheBuildRefusesAnIncludeThatRunsTheWrongWay)
{
    const auto complaintAbout = [&](const std::string& included) {
        write("tree/core/cap/ledger/Debt.h", "#include " + included + '\n');
        const Words cmake{"cmake", "-Droot=" + (path() / "tree").string(), "-Dwings=base,cap,kernel", "-P",
                          fs::path(GPULEASH_SOURCE) / "cmake/CheckWings.cmake"};
        const auto result = capture({"env", cmake}, "", 1min);
        EXPECT_EQ(result.ending.value().succeeded(), result.errors.empty());
        return result.errors;
    };
    for (const auto* allowed : {"\"core/base/Time.h\"", "\"core/cap/board/Seat.h\"", "<vector>"})
        EXPECT_EQ(complaintAbout(allowed), "");
    for (const auto* refused : {"\"core/kernel/model/Pool.h\"", "<ui/MainWindow.h>", "\"../../kernel/model/Pool.h\""})
        EXPECT_THAT(complaintAbout(refused), HasSubstr("core/cap/ledger/Debt.h")) << refused;
}

} // namespace
} // namespace leash::test
