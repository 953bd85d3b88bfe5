// gpuleash-kernel-tool: answers one request about an OpenCL source, from standard input to standard output.

#include "core/base/Files.h"
#include "core/kernel/KernelTool.h"
#include "core/rewrite/Answer.h"

#include <csignal>
#include <iostream>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

int main()
try {
    constexpr rlimit memory{4UL << 30, 4UL << 30};
    setrlimit(RLIMIT_DATA, &memory);
    prctl(PR_SET_PDEATHSIG, SIGKILL);

    const auto request = leash::decodeRequest(leash::FileDescriptor(STDIN_FILENO).readRest().value_or(""));
    return leash::FileDescriptor(STDOUT_FILENO).write(leash::encode(leash::rewrite::answer(request))) ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
