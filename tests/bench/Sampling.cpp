#include "tests/bench/Bench.h"

#include <fmt/format.h>

#include <csignal>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace leash::bench {
namespace {

constexpr int crowd = 1000;
constexpr int descriptorsEach = 20;
constexpr int pretendClients = 30;
constexpr Duration samplingTime = 10s;

/// Sleeping processes with files open, as on a busy desktop.
class Crowd {
public:
    Crowd()
    {
        while (std::ssize(m_pids) < crowd) {
            const auto pid = fork();
            if (pid < 0)
                throw std::runtime_error("cannot start a thousand processes");
            if (pid == 0)
                idle();
            m_pids.push_back(pid);
        }
    }
    Crowd(const Crowd&) = delete;
    Crowd& operator=(const Crowd&) = delete;

    ~Crowd()
    {
        for (const auto pid : m_pids)
            kill(pid, SIGKILL);
        for (const auto pid : m_pids)
            waitpid(pid, nullptr, 0);
    }

    const std::vector<pid_t>& pids() const { return m_pids; }

private:
    [[noreturn]] static void idle()
    {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        closefrom(0);
        for (int file = 0; file < descriptorsEach; ++file)
            open("/dev/null", O_RDONLY);
        pause();
        _exit(0);
    }

    std::vector<pid_t> m_pids;
};

/// Stand-ins for /sys, with an AMD card, and for /proc, with links to the real processes and some clients of the card.
void pretendCard(const Sandbox& sandbox, const Crowd& processes)
{
    const fs::path card = "sys/class/drm/card0/device";
    sandbox.write(card / "uevent", "DRIVER=amdgpu\nPCI_ID=1002:73BF\nPCI_SLOT_NAME=0000:0c:00.0\n");
    for (const auto* file : {"gpu_busy_percent", "mem_busy_percent", "mem_info_vram_used", "mem_info_vram_total",
                             "hwmon/hwmon1/power1_average", "hwmon/hwmon1/freq1_input", "hwmon/hwmon1/fan1_input",
                             "hwmon/hwmon1/temp1_input", "hwmon/hwmon1/temp2_input", "hwmon/hwmon1/temp3_input"})
        sandbox.write(card / file, "50\n");
    for (int client = 0; client < pretendClients; ++client) {
        const fs::path process = fmt::format("proc/{}", 5'000'000 + client);
        sandbox.write(process / "fdinfo/3",
                      fmt::format("drm-driver:\tamdgpu\ndrm-client-id:\t{}\ndrm-pdev:\t0000:0c:00.0\n"
                                  "drm-memory-vram:\t2068 KiB\ndrm-engine-gfx:\t1000 ns\n",
                                  client));
        fs::create_directory(process / "fd");
        fs::create_symlink("/dev/dri/renderD128", process / "fd/3");
    }
    for (const auto pid : processes.pids())
        fs::create_symlink(fmt::format("/proc/{}", pid), fmt::format("proc/{}", pid));
}

void showCost(std::string_view label, const Words& options)
{
    const auto nothing = FileDescriptor::open("/dev/null", O_WRONLY);
    const Process monitor({.program = Sandbox::program(),
                           .arguments = Words{"monitor", "--interval", "100ms"} + options,
                           .descriptors = {{STDOUT_FILENO, nothing.number()}}});
    const auto used = [&] {
        clockid_t clock{};
        timespec time{};
        clock_getcpuclockid(monitor.pid(), &clock);
        clock_gettime(clock, &time);
        return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
    };
    std::this_thread::sleep_for(2s);
    const auto toStart = used();
    std::this_thread::sleep_for(samplingTime);
    fmt::print("{:40} {:5.2f} % of a core, after {} to start\n", label,
               100 * toSeconds(used() - toStart) / toSeconds(samplingTime), formatDuration(toStart));
    std::fflush(stdout);
}

} // namespace

void measureSampling(Bench& bench)
{
    fmt::print("\n`gpuleash monitor` at 10 Hz over {}, among {} more processes with {} files open each\n",
               formatDuration(samplingTime), crowd, descriptorsEach);
    const Crowd processes;
    pretendCard(bench.sandbox(), processes);
    showCost("this machine's devices", {});
    showCost(fmt::format("a pretend AMD card with {} idle clients", pretendClients),
             {"--sysfs", "sys", "--proc", "proc"});
}

} // namespace leash::bench
