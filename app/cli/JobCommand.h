#pragma once

#include "app/cli/Arguments.h"
#include "core/jobs/queue/Jobs.h"

/// What `job` shares with the other commands that run a job file.
namespace leash::cli {

struct JobOptions : LeashOptions {
    std::string file;
    Overrides overrides;
    std::optional<std::string> device;
    std::optional<std::string> out;
    bool queue = false;
    bool detach = false;
    bool keepsResults = false;

    void addTo(CLI::App& command);
    JobRequest request() const;
};

/// Runs jobs for somebody who watches them in a terminal. While it lasts, an interrupt cancels the job, not us.
class Foreground {
public:
    Foreground();

    /// Passes on the job's output and shows its progress until it ends.
    JobRecord run(const JobRequest& request, bool inTurn, std::FILE* output = stdout);

    /// Prints the job's id and returns at once.
    void detach(const JobRequest& request, bool inTurn);

    static bool wasInterrupted();

    /// For the very end of the command. A shell goes on with its loop or script unless we die of the Ctrl+C.
    static void passOnInterrupt();

private:
    Board m_board;
    Jobs m_jobs{m_board};
};

void addHistoryCommands(CLI::App& app, Action& action);
void addSweepCommand(CLI::App& app, Action& action);

} // namespace leash::cli
