// gpuleash-kernel-tool: answers one request about an OpenCL source, from standard input to standard output.
//   gpuleash-kernel-tool          signatures and twins
//   gpuleash-kernel-tool check    findings

#include "core/base/Files.h"
#include "core/kernel/checker/Checker.h"
#include "core/kernel/model/KernelTool.h"
#include "core/kernel/rewriter/Rewriter.h"

#include <csignal>
#include <iostream>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

int main(int argc, char** /*argv*/)
try {
    constexpr rlimit memory{4UL << 30, 4UL << 30};
    setrlimit(RLIMIT_DATA, &memory);
    prctl(PR_SET_PDEATHSIG, SIGKILL);

    using namespace leash;
    const auto request = FileDescriptor(STDIN_FILENO).readRest().value_or("");
    const auto reply = argc > 1 ? encode(checker::answer(decodeCheckRequest(request)))
                                : encode(rewriter::answer(decodeRequest(request)));
    return FileDescriptor(STDOUT_FILENO).write(reply) ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
