#include "app/cli/Arguments.h"
#include "app/cli/Terminal.h"
#include "core/base/Text.h"
#include "core/programs/supervisor/ChildProgram.h"
#include "core/programs/supervisor/ProgramSupervisor.h"

namespace leash::cli {
namespace {

/// As `timeout` has it.
constexpr int timedOutStatus = 124;

struct RunOptions : LeashOptions {
    std::vector<std::string> program;
    bool guardsBuilds = false;
    bool keepsDriverVersion = false;
    std::vector<std::string> apis;
    bool holdsGraphics = false;
    bool isQuiet = false;
};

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

ExitStatus runProgram(const RunOptions& options)
{
    options.checkCanReport();
    JobRequest request{.program = options.program,
                       .guardsBuilds = options.guardsBuilds,
                       .keepsDriverVersion = options.keepsDriverVersion,
                       .holdsGraphics = options.holdsGraphics};
    if (!options.apis.empty())
        request.apis = Json(options.apis).get<Apis>();
    try {
        options.applyTo(request);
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
    auto [command, options] = addCommand<RunOptions>(
        app, action, "run", "Run an OpenCL, Vulkan, CUDA or HIP program under the leash", runProgram);
    options.addTo(command, "Stop the program this long after it starts");
    command.add_option("--api", options.apis, "Leash only these, separated by commas; all by default")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("LIST")
        ->check(CLI::IsMember(Json(allApis()).get<std::vector<std::string>>()));
    command.add_flag("--graphics", options.holdsGraphics, "Also hold back Vulkan submits that draw");
    command.add_flag("--guard-builds", options.guardsBuilds, "Try each of the program's builds in a helper first");
    command.add_flag("--strict", options.cut.strict, "Never trust a kernel for having been brief");
    command.add_flag("--keep-driver-version", options.keepsDriverVersion,
                     "Do not mark the driver's version, which makes programs rebuild their cached kernels once");
    command.add_flag("--quiet", options.isQuiet, "Leave out the closing summary");
    command.add_option("PROGRAM", options.program, "The program and its arguments, after --")
        ->required()
        ->type_name("");
    command.positionals_at_end();
}

} // namespace leash::cli
