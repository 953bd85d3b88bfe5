#include "core/jobs/queue/StoredOutput.h"

#include "tests/support/JobTest.h"

#include <fcntl.h>
#include <future>
#include <sys/stat.h>

namespace leash::test {
namespace {

TEST_F(JobTest, WhatIsPrintedWhileTheOutputIsBoundedIsNotLost)
{
    const auto output = path() / "output";
    const auto file = FileDescriptor::open(output, O_WRONLY | O_CREAT | O_APPEND);
    std::string printed;
    auto job = std::async(std::launch::async, [&] {
        for (int number = 0; std::ssize(printed) < 3 * storedOutput::mostBytes; ++number) {
            const auto line = fmt::format("{:0200}\n", number);
            file.write(line);
            printed += line;
        }
    });
    for (bool hasEnded = false; !hasEnded; storedOutput::hollow(output))
        hasEnded = job.wait_for(0s) == std::future_status::ready;

    struct stat status{};
    ASSERT_EQ(fstat(file.number(), &status), 0);
    EXPECT_LE(status.st_blocks * S_BLKSIZE, storedOutput::mostBytes);

    storedOutput::trim(output);
    constexpr std::size_t end = 2 << 20;
    EXPECT_TRUE(readFile(output)
                == printed.substr(0, end) + "\n[gpuleash: over 8.0 MiB of output; some is left out here]\n"
                    + printed.substr(printed.size() - end));
}

} // namespace
} // namespace leash::test
