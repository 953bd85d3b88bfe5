// gpuleash-checker: the side of `gpuleash check` that loads a driver. It reads its task from standard input.
//   gpuleash-checker             checks a job, and answers on standard output
//   gpuleash-checker simulate    runs a few groups, for --deep; it is started under Oclgrind

#include "core/base/Process.h"
#include "core/cutting/driver/OpenCl.h"
#include "core/jobs/check/JobCheck.h"
#include "core/jobs/check/Simulation.h"

#include <csignal>
#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(int argc, char** /*argv*/)
try {
    using namespace leash;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const auto task = Json::from_msgpack(FileDescriptor(STDIN_FILENO).readRest().value_or(""));

    const auto answer = takeStandardOutput(FileDescriptor::open("/dev/null", O_WRONLY).number());
    if (argc > 1)
        task.get<Simulation>().run();
    // Drivers can hang or crash as they unload.
    _exit(argc > 1 || answer.write(pack(checkJob(task.get<CheckOrder>()))) ? 0 : 1);
} catch (const cl::Error& error) {
    fmt::print(stderr, "{}\n", leash::describe(error));
    return 1;
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
