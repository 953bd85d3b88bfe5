#include "app/cli/RunOptions.h"
#include "app/cli/Terminal.h"
#include "core/base/Text.h"
#include "core/programs/always/Places.h"
#include "core/programs/always/RunningProgram.h"
#include "core/programs/supervisor/ChildProgram.h"
#include "core/programs/supervisor/ProgramSupervisor.h"

namespace leash::cli {
namespace {

/// As `timeout` has it.
constexpr int timedOutStatus = 124;

struct ProgramOptions : RunOptions {
    std::vector<std::string> program;
};

/// For a user who has given the number of a process in place of a program.
void refuseRunningProcess(const std::vector<std::string>& program)
{
    const auto pid = program.size() == 1 ? parseNumber<int>(program.front()) : std::nullopt;
    if (!pid || !always::programsNamed(program.front()).empty())
        return;
    const auto running = always::RunningProgram::of(*pid);
    if (!running)
        return;
    const auto name = printable(running->name);
    if (const auto ours = Board().processes(); ours.contains(*pid)) {
        throw badInput("process {0} ({1}) is leashed already, as job {2}; `gpuleash cap 50 --job {2}` gives it a cap",
                       *pid, name, numberOf(ours.at(*pid)));
    }
    throw badInput("process {} ({}) is already running, and a program can be leashed only as it starts.\n"
                   "Close it, and then start it leashed:  gpuleash run -- {}\n"
                   "Or have it always start leashed:      gpuleash always {}",
                   *pid, name, printable(shellLineOf(running->command)), printable(shellQuoted(running->program)));
}

/// "12 kernels, fully protected", or "3 CUDA kernels, paced whole".
std::vector<std::string> describeUnremarkable(const std::vector<KernelReport>& kernels)
{
    std::map<Api, std::uint64_t> counts;
    for (const auto& kernel : kernels)
        ++counts[kernel.api];
    std::vector<std::string> lines;
    for (const auto& [api, count] : counts) {
        const auto what = api == Api::OpenCl ? "kernel" : fmt::format("{} kernel", nameOf(api));
        const auto* how = api == Api::OpenCl ? ", fully protected"
            : cutsLaunches(api)              ? ", cut by work-groups where long"
                                             : ", paced whole";
        lines.push_back(formatCount(count, what, what + 's') + how);
    }
    return lines;
}

/// Kernels that were fully protected are only counted: a program can have hundreds.
void printClosingSummary(const JobRecord& record, const Ending& ending, bool isQuiet)
{
    auto report = record.report.value();
    const auto unremarkable = describeUnremarkable(report.kernels);
    std::erase_if(report.kernels, [](const KernelReport& kernel) { return !kernel.reason && kernel.trusted == 0; });
    auto lines = summaryOf(report);
    if (report.kernels.empty())
        lines.insert(lines.end(), unremarkable.begin(), unremarkable.end());
    if (report.attached == true && lines.empty())
        lines.emplace_back("no kernel was launched");
    if (isQuiet)
        lines.clear();
    // The program's own status speaks for itself.
    if (report.message && (report.message != describeFailure(ending) || report.attached == false))
        lines.insert(lines.begin(), *report.message);
    for (const auto& line : lines)
        fmt::print(stderr, "gpuleash: {}\n", printable(line));
}

ExitStatus runProgram(const ProgramOptions& options)
{
    options.checkCanReport();
    JobRequest request;
    try {
        request = options.requestFor(options.program);
        refuseRunningProcess(options.program);
    } catch (const Error& error) {
        options.writeReport(Report::ofFailure(error.status(), error.what()));
        throw;
    }

    Board board;
    Jobs jobs(board);
    const auto tenure = jobs.begin(request);
    const auto [record, ending] = superviseProgram(board, jobs, tenure.record, tenure.claim.seat);
    const auto& report = record.report.value();
    printClosingSummary(record, ending, options.isQuiet);
    if (options.reportsToStandardOutput())
        options.writeReport(report);

    if (report.exitStatus == ExitStatus::TimedOut)
        return static_cast<ExitStatus>(timedOutStatus);
    if (report.exitStatus == ExitStatus::Cancelled || ending.succeeded())
        return report.exitStatus;
    if (ending.signal)
        dieOf(*ending.signal);
    return static_cast<ExitStatus>(ending.code.value_or(0));
}

} // namespace

void addRunCommand(CLI::App& app, Action& action)
{
    auto [command, options] = addCommand<ProgramOptions>(
        app, action, "run", "Run an OpenCL, Vulkan, CUDA or HIP program under the leash", runProgram);
    options.addTo(command);
    command.add_option("PROGRAM", options.program, "The program and its arguments, after --")
        ->required()
        ->type_name("");
    command.positionals_at_end();
}

} // namespace leash::cli
