// gpuleash-wrapper job ID SEAT: supervises a program that the window or the queue has started, as `gpuleash run` does.

#include "core/programs/supervisor/ProgramSupervisor.h"

#include <iostream>
#include <unistd.h>

int main(int argc, char** argv)
try {
    using namespace leash;
    if (argc != 4) {
        std::cerr << "gpuleash-wrapper is not for direct use; see gpuleash run --help\n";
        return 2;
    }
    if (fork() != 0)
        return 0;
    Jobs::keepLocksToOurselves();

    Board board;
    Jobs jobs(board);
    superviseProgram(board, jobs, jobs.view(JobId{std::stoull(argv[2])}).record, std::stoul(argv[3]));
    return 0;
} catch (const std::exception& error) {
    std::cerr << "gpuleash: " << error.what() << '\n';
    return 1;
}
