#include "tests/bench/Load.h"

#include <fmt/format.h>

#include <cmath>
#include <fcntl.h>
#include <sstream>
#include <thread>
#include <unistd.h>

namespace leash::bench {
namespace {

Command loadCommand(const Words& leash, const Words& pattern, const FileDescriptor& output)
{
    static const auto nothing = FileDescriptor::open("/dev/null", O_WRONLY);
    const auto load = Words{Sandbox::program().replace_filename("gpuleash-load")} + pattern;
    const auto words = leash.empty() ? load : Words{Sandbox::program()} + leash + load;
    return {.program = words.front(),
            .arguments = {words.begin() + 1, words.end()},
            .descriptors = {{STDOUT_FILENO, output.number()}, {STDERR_FILENO, nothing.number()}}};
}

} // namespace

Words Load::launchesOf(Duration each)
{
    const std::string items = "items=1048576";
    static const double roundsPerSecond = 20000 * nativeRate({items, "rounds=20000", "wait=finish"});
    return {items, fmt::format("rounds={}", std::lround(roundsPerSecond * toSeconds(each)))};
}

double Load::nativeRate(const Words& pattern)
{
    return Load({}, pattern).rateDuring([] { std::this_thread::sleep_for(700ms); });
}

Load::Load(const Words& leash, const Words& pattern, int advances)
    : m_process(loadCommand(leash, pattern, m_output))
{
    const auto isUnderWay = [&, launches = 0.0]() mutable {
        const double before = std::exchange(launches, progress().launches);
        return launches > before && --advances == 0;
    };
    if (!test::eventually(isUnderWay))
        throw std::runtime_error("gpuleash-load does not get going");
}

Load::Progress Load::progress() const
{
    std::istringstream lines(readFile(fmt::format("/proc/self/fd/{}", m_output.number())));
    Progress latest;
    for (Progress next; lines >> next.seconds >> next.launches;)
        latest = next;
    return latest;
}

double Load::rateDuring(const std::function<void()>& meanwhile) const
{
    const auto before = progress();
    meanwhile();
    const auto after = progress();
    return (after.launches - before.launches) / (after.seconds - before.seconds);
}

} // namespace leash::bench
