#include "app/cli/JobCommand.h"
#include "app/cli/Terminal.h"
#include "core/history/sweep/Sweep.h"

#include <cmath>

namespace leash::cli {
namespace {

using sweep::Axis;
using sweep::Sweep;

struct SweepOptions : JobOptions {
    std::optional<std::string> argument;
    std::optional<std::string> macro;
    std::optional<std::string> localSizes;
    std::size_t runs = 1;
    bool asJson = false;
    bool asCsv = false;
};

Sweep sweepFor(const SweepOptions& options)
{
    if (options.localSizes)
        return {options.request(), {}, *options.localSizes, options.runs};
    if (!options.argument && !options.macro)
        throw badInput("say what to vary: --vary n=1,2,4 for an argument, --vary-define TILE=8..64 for a macro, or "
                       "--vary-local 32..1024");
    const auto& text = options.argument ? *options.argument : *options.macro;
    const auto equals = text.find('=');
    if (equals == 0 || equals == std::string::npos)
        throw badInput("'{}': write NAME=VALUES, as in n=1,2,4 or n=32..1024", text);
    return {options.request(),
            {options.argument ? Axis::Kind::Argument : Axis::Kind::Macro, text.substr(0, equals)},
            text.substr(equals + 1),
            options.runs};
}

/// In eighths of a cell, and never nothing.
std::string barFor(double fraction)
{
    constexpr int cells = 28;
    constexpr std::array parts{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    const auto eighths = std::max(std::lround(fraction * cells * 8), 1L);
    std::string bar;
    for (auto cell = eighths / 8; cell > 0; --cell)
        bar += "█";
    return bar + parts.at(eighths % 8);
}

std::string sweepTable(const Sweep& sweep)
{
    using history::formatPrecisely;
    Duration slowest = 1ns;
    for (const auto& point : sweep.points)
        slowest = std::max(slowest, point.isDone() ? point.gpuTime() : 0ns);

    std::vector<Row> rows{{sweep.axis().label(), "JOB", "BUILD", "WAITING", "GPU TIME", ""}};
    for (const auto& point : sweep.points) {
        const auto& run = point.typical();
        const auto job = run.job ? std::to_string(numberOf(*run.job)) : "";
        const auto [gpu, build, waiting, wall] = run.times();
        if (!run.isDone()) {
            rows.push_back({point.value, job, "", "", std::string(run.status()), run.hasFailed() ? run.reason() : ""});
            continue;
        }
        const auto* other = sweep.contradictedBy(point);
        const auto spread = point.spread();
        rows.push_back({point.value, job, formatPrecisely(build), formatPrecisely(waiting),
                        formatPrecisely(gpu) + (spread.empty() ? "" : ' ' + spread),
                        barFor(toSeconds(gpu) / toSeconds(slowest)) + (&point == sweep.fastest() ? " fastest" : "")
                            + (other ? " (other outputs than " + other->value + ')' : "")});
    }
    return tableOf(rows) + printable(sweep.verdict()) + '\n';
}

sweep::Run runInForeground(Foreground& foreground, const JobRequest& request, bool inTurn)
try {
    // Standard output is for the results alone.
    const auto record = foreground.run(request, inTurn, stderr);
    return {record.id, record.report};
} catch (const Error& error) {
    return {.report = Report::ofFailure(error.status(), error.what())};
}

ExitStatus runSweep(const SweepOptions& options)
{
    options.checkCanReport();
    auto sweep = sweepFor(options);
    if (sweep.warning())
        fmt::print(stderr, "gpuleash: warning: {}\n", printable(*sweep.warning()));

    Foreground foreground;
    for (std::size_t round = 0; round < options.runs; ++round) {
        for (std::size_t index = 0; index < sweep.points.size() && !Foreground::wasInterrupted(); ++index) {
            auto& point = sweep.points[index];
            if (options.detach) {
                foreground.detach(point.request, true);
            } else if (!point.hasFailed()) {
                fmt::print(stderr, "{} ({} of {})\n", printable(sweep.axis().label() + " = " + point.value),
                           round * sweep.points.size() + index + 1, options.runs * sweep.points.size());
                point.runs[round] = runInForeground(foreground, point.request, options.queue);
            }
        }
    }
    if (options.detach)
        return ExitStatus::Done;

    const auto json = dump(sweep.asJson(), 2) + '\n';
    fmt::print("{}",
               options.asJson || options.reportsToStandardOutput() ? json
                   : options.asCsv                                 ? sweep.asCsv()
                                                                   : sweepTable(sweep));
    if (options.report && !options.reportsToStandardOutput())
        replaceFile(*options.report, json);
    return sweep.exitStatus();
}

} // namespace

void addSweepCommand(CLI::App& app, Action& action)
{
    auto [command, options] = addCommand<SweepOptions>(
        app, action, "sweep", "Run a job for each of several values, and compare their GPU times", runSweep);
    auto* argument = command.add_option("--vary", options.argument, "An entry of [args], or one key of it")
                         ->type_name("NAME=VALUES");
    auto* macro = command.add_option("--vary-define", options.macro, "A macro, as with -D")
                      ->type_name("NAME=VALUES")
                      ->excludes(argument);
    command.add_option("--vary-local", options.localSizes, "The size of a work-group; 8x8 for two dimensions")
        ->type_name("VALUES")
        ->excludes(argument)
        ->excludes(macro);
    command.add_option("--runs", options.runs, "Run each value this often, and give the median and the spread")
        ->check(CLI::Range(std::size_t{1}, sweep::mostRuns).description(""))
        ->type_name("N");
    auto* json = command.add_flag("--json", options.asJson, "Print the results as JSON");
    auto* csv = command.add_flag("--csv", options.asCsv, "Print the results as CSV")->excludes(json);
    options.addTo(command);
    command.get_option("--report")->description("Write the results as JSON");
    command.get_option("--detach")
        ->description("Queue the jobs, print their ids and return")
        ->excludes(json, csv, command.get_option("--report"));
    command.footer("VALUES is a list or a range: 1,2,4; 32..1024 doubles; 1..1000x10 multiplies; 0..100+25 adds.");
}

} // namespace leash::cli
