// gpuleash-recorder ID SEAT START: writes a job to the history while it runs, and ends when the job has.

#include "core/history/store/Recorder.h"
#include "core/history/store/RecorderLink.h"
#include "core/jobs/queue/QueueMover.h"

#include <csignal>
#include <iostream>
#include <unistd.h>

int main(int argc, char** argv)
try {
    using namespace leash;
    using history::RecorderLink;
    if (argc != 4) {
        std::cerr << "gpuleash-recorder is not for direct use; see gpuleash history --help\n";
        return 2;
    }
    // Whoever waits for the end of a pipe that the job inherited is not waiting for us.
    closefrom(RecorderLink::sourcesDescriptor + 1);
    std::signal(SIGXFSZ, SIG_IGN);

    const JobId id{std::stoull(argv[1])};
    history::Recorder recorder(id, std::stoul(argv[2]), Instant(Duration(std::stoll(argv[3]))));
    fs::current_path("/");
    {
        const QueueMover mover(id);
        recorder.run(FileDescriptor(RecorderLink::outputDescriptor), FileDescriptor(RecorderLink::sourcesDescriptor));
    }
    // A sensor's driver may never answer.
    _exit(0);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
