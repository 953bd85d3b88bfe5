// gpuleash-keeper SEAT: reads sensors for a job's cap until the job's supervisor ends, which kills it. It is a program
// of its own so that libdrm, udev and NVML stay out of the worker, whose drivers bring their own.

#include "core/monitor/keeper/CapKeeper.h"

#include <iostream>
#include <unistd.h>

int main(int argc, char** argv)
try {
    if (argc != 2) {
        std::cerr << "gpuleash-keeper is not for direct use; see gpuleash --help\n";
        return 2;
    }
    const leash::Board board;
    const leash::CapKeeper keeper(board, std::stoul(argv[1]));
    pause();
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
