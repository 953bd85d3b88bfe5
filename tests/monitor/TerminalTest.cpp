#include "tests/support/Sandbox.h"

#include "core/base/Text.h"

#include <gmock/gmock.h>

#include <csignal>
#include <fcntl.h>
#include <pty.h>

namespace leash::test {
namespace {

using testing::HasSubstr;

/// `monitor` in a terminal of 80 columns, on a card with a long name and one process.
struct InTerminal : testing::Test, Sandbox {
    InTerminal()
    {
        const fs::path card = "sys/class/drm/card0/device";
        write(card / "uevent", "DRIVER=amdgpu\nPCI_SLOT_NAME=0000:0c:00.0");
        write(card / "product_name", "\033]0;" + std::string(90, 'w'));
        write(card / "gpu_busy_percent", "50");
        write(card / "hwmon/hwmon1/power1_average", "120000000");
        write(card / "hwmon/hwmon1/power1_cap", "200000000");
        write("proc/9/comm", "game");
        write("proc/9/fdinfo/3", "drm-client-id:\t1\ndrm-pdev:\t0000:0c:00.0\ndrm-memory-vram:\t4 KiB\n");
        fs::create_directory("proc/9/fd");
        fs::create_symlink("/dev/dri/card0", "proc/9/fd/3");

        std::array<int, 2> ends{};
        const winsize size{.ws_row = 24, .ws_col = 80};
        if (openpty(&ends[0], &ends[1], nullptr, nullptr, &size) != 0)
            throw std::runtime_error("there is no terminal to be had");
        keyboard = FileDescriptor(ends[0]);
        terminal = FileDescriptor(ends[1]);
        fcntl(keyboard.number(), F_SETFL, O_NONBLOCK);
    }

    Command monitor(const Words& options) const
    {
        auto environment = currentEnvironment();
        environment["TERM"] = "xterm";
        return {program(),
                Words{"monitor", "--sysfs", "sys", "--proc", "proc"} + options,
                environment,
                {{STDIN_FILENO, terminal.number()}, {STDOUT_FILENO, terminal.number()}}};
    }

    bool shows(std::string_view text)
    {
        return eventually([&] {
            std::array<char, 4096> block{};
            screen.append(block.data(), std::max<ssize_t>(read(keyboard.number(), block.data(), block.size()), 0));
            return screen.find(text) != std::string::npos;
        });
    }

    bool echoes() const
    {
        termios modes{};
        return tcgetattr(terminal.number(), &modes) == 0 && (modes.c_lflag & ECHO) != 0;
    }

    FileDescriptor keyboard;
    FileDescriptor terminal;
    std::string screen;
};

TEST_F(InTerminal, HasBarsAndGraphsWithinEightyColumns)
{
    const Process command(monitor({"--count", "1"}));
    ASSERT_TRUE(shows("4.0 KiB"));
    EXPECT_THAT(screen, testing::AllOf(HasSubstr("█░"), HasSubstr("▅"), HasSubstr("120 / 200 W"), HasSubstr("game")));
    EXPECT_THAT(screen, testing::Not(testing::AnyOf(HasSubstr("\033"), HasSubstr("Fan"))));
    for (const auto line : split(screen, '\n'))
        EXPECT_LE(std::ranges::count_if(line, [](char byte) { return (byte & 0xC0) != 0x80 && byte != '\r'; }), 80)
            << line;
}

TEST_F(InTerminal, LeavesOnQOrAnInterruptAndRestoresTheTerminal)
{
    for (const bool isInterrupted : {false, true}) {
        screen.clear();
        Process command(monitor({"--interval", "1h"}));
        ASSERT_TRUE(shows("q quits"));
        EXPECT_FALSE(echoes());
        if (isInterrupted)
            command.signal(SIGINT);
        else
            keyboard.write("q");
        const auto ending = command.waitUntil(Clock::now() + 2min).value();
        EXPECT_EQ(ending.signal, isInterrupted ? std::optional(SIGINT) : std::nullopt);
        EXPECT_EQ(ending.succeeded(), !isInterrupted);
        EXPECT_TRUE(echoes());
    }
}

TEST_F(InTerminal, JsonIsAFlagToo)
{
    const Words once{"monitor", "--sysfs", "sys", "--count", "1", "--json"};
    EXPECT_EQ(gpuleash(once).json()["devices"][0]["busy_percent"], 50);
    EXPECT_EQ(gpuleash(once + Words{"--format", "csv"}).status, 2);
}

} // namespace
} // namespace leash::test
