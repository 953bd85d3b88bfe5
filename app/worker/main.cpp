// gpuleash-worker: the only program that loads OpenCL drivers. It is started by the command line and the window.
//   gpuleash-worker devices        prints the devices as JSON
//   gpuleash-worker job ID SEAT    runs a job from the spool

#include "core/opencl/Device.h"
#include "core/run/Supervisor.h"

#include <iostream>
#include <unistd.h>

int main(int argc, char** argv)
try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    if (arguments == std::vector<std::string>{"devices"}) {
        // Drivers print to standard output too.
        const leash::FileDescriptor answer(dup(STDOUT_FILENO));
        dup2(STDERR_FILENO, STDOUT_FILENO);
        return answer.write(leash::dump(leash::findDevices().infos)) ? 0 : 1;
    }
    if (arguments.size() != 3 || arguments[0] != "job") {
        std::cerr << "gpuleash-worker is not for direct use; see gpuleash --help\n";
        return 2;
    }
    if (fork() == 0)
        leash::superviseJob(leash::JobId{std::stoull(arguments[1])}, std::stoul(arguments[2]));
    return 0;
} catch (const cl::Error& error) {
    std::cerr << leash::describe(error) << '\n';
    return 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
