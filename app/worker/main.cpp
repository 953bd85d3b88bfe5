// gpuleash-worker: runs jobs, and so loads OpenCL drivers. It is started by the command line and the window.
//   gpuleash-worker devices        prints the devices as JSON
//   gpuleash-worker selftest D     prints how a device did in the self-test, as JSON
//   gpuleash-worker frames D LENGTH PERIOD    prints how long a stand-in for a desktop took over its frames; in ms
//   gpuleash-worker job ID SEAT    runs a job from the spool

#include "core/base/Folders.h"
#include "core/base/Process.h"
#include "core/cap/board/Board.h"
#include "core/cutting/driver/Device.h"
#include "core/history/store/RecorderLink.h"
#include "core/jobs/runner/JobSupervisor.h"
#include "core/monitor/doctor/SelfTest.h"

#include <csignal>
#include <iostream>
#include <sys/prctl.h>
#include <unistd.h>

namespace {

/// Leaves a child that sleeps until `auto` or a ceiling is set, and only then becomes the job's keeper.
void forkKeeper(std::size_t seat)
{
    const auto supervisor = getpid();
    if (fork() != 0)
        return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "gpuleash-keeper");
    if (getppid() != supervisor)
        _exit(0);
    // It must not hold the locks that say that the job is alive.
    closefrom(STDERR_FILENO + 1);

    const leash::Board board;
    const auto& wakeSignal = board.seat(seat).wakeSignal;
    for (auto notifications = wakeSignal.notifications(); !board.needsKeeper(seat);
         notifications = wakeSignal.notifications())
        wakeSignal.sleep(notifications, leash::Instant::max());
    leash::replaceProcess({leash::folders::helper("gpuleash-keeper"), std::to_string(seat)});
}

void startRecorder(leash::JobId id, std::size_t seat)
{
    leash::Board board;
    const leash::history::RecorderLink link(leash::Jobs(board).spool(), id, seat);
}

int answerWith(const std::function<leash::Json()>& ask)
{
    const auto answer = leash::takeStandardOutput(STDERR_FILENO);
    return answer.write(leash::dump(ask())) ? 0 : 1;
}

} // namespace

int main(int argc, char** argv)
try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    const auto is = [&](const char* command, std::size_t operands) {
        return arguments.size() == operands + 1 && arguments[0] == command;
    };
    const auto milliseconds = [&](std::size_t place) { return std::chrono::milliseconds(std::stoi(arguments[place])); };
    if (is("devices", 0))
        return answerWith([] { return leash::findDevices().infos; });
    if (is("selftest", 1))
        return answerWith([&] { return leash::runSelfTest(arguments[1]); });
    if (is("frames", 3))
        return answerWith([&] { return leash::runFrames(arguments[1], milliseconds(2), milliseconds(3)); });
    if (!is("job", 2)) {
        std::cerr << "gpuleash-worker is not for direct use; see gpuleash --help\n";
        return 2;
    }
    if (const auto seat = std::stoul(arguments[2]); fork() == 0) {
        const leash::JobId id{std::stoull(arguments[1])};
        startRecorder(id, seat);
        forkKeeper(seat);
        leash::superviseJob(id, seat);
    }
    return 0;
} catch (const cl::Error& error) {
    std::cerr << leash::describe(error) << '\n';
    return 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
