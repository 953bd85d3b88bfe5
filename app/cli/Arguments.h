#pragma once

#include "core/jobs/queue/JobRequest.h"
#include "core/jobs/report/Report.h"

#include <CLI/CLI.hpp>

/// What the subcommands share in reading their options.
namespace leash::cli {

/// What is to be done once the command line has been read. It returns the exit status.
using Action = std::function<ExitStatus()>;

/// Declares a subcommand whose options live in an `Options`, and which chooses `run` as the action.
template <class Options>
std::pair<CLI::App&, Options&> addCommand(CLI::App& app, Action& action, const char* name, const char* summary,
                                          const std::function<ExitStatus(const Options&)>& run)
{
    auto* command = app.add_subcommand(name, summary);
    auto options = std::make_shared<Options>();
    command->callback([&action, options, run] { action = [options, run] { return run(*options); }; });
    return {*command, *options};
}

/// The options of both `job` and `run`, as they were typed.
struct LeashOptions {
    std::optional<std::string> name;
    std::optional<std::string> cap;
    std::optional<std::string> slice;
    std::optional<std::string> timeout;
    std::optional<std::string> buildTimeout;
    std::optional<std::string> report;
    CutOptions cut;

    /// `timeoutHelp` says from when the time runs.
    void addTo(CLI::App& command, const std::string& timeoutHelp);
    void applyTo(JobRequest& request) const;

    /// A report for "-" or /dev/stdout is the command's to print: a worker's standard output is not the user's.
    bool reportsToStandardOutput() const { return report == "-" || report == "/dev/stdout"; }
    void checkCanReport() const;
    void writeReport(const Report& outcome) const;
};

void addJobCommands(CLI::App& app, Action& action);
void addRunCommand(CLI::App& app, Action& action);

} // namespace leash::cli
