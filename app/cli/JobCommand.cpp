#include "app/cli/Arguments.h"
#include "app/cli/CheckCommand.h"
#include "app/cli/Terminal.h"
#include "core/job/Examples.h"

#include <csignal>
#include <thread>
#include <unistd.h>

namespace leash::cli {
namespace {

std::atomic<bool> wasInterrupted;

struct JobOptions : LeashOptions {
    std::string file;
    Overrides overrides;
    std::optional<std::string> device;
    std::optional<std::string> out;
    bool queue = false;
    bool detach = false;
    bool isDeep = false;
    bool asJson = false;
};

JobRequest requestFor(const JobOptions& options)
{
    JobRequest request{.file = findJob(options.file),
                       .overrides = options.overrides,
                       .device = options.device,
                       .outFolder = fs::current_path() / options.out.value_or("")};
    options.applyTo(request);

    // What is wrong with the file itself should not have to wait for a turn in the queue.
    JobFile::load(request.file, request.overrides);
    return request;
}

/// Passes on the job's output and shows its progress until it ends. An interrupt cancels it.
JobRecord follow(Jobs& jobs, const Jobs::Submission& submission)
{
    ProgressLine progress;
    for (unsigned turn = 1;; ++turn) {
        auto job = jobs.view(submission.id);
        if (const auto output = submission.attachment.readRest().value_or(""); !output.empty()) {
            progress.clear();
            std::fwrite(output.data(), 1, output.size(), stdout);
            std::fflush(stdout);
        }
        if (job.stage == Stage::Ended) {
            progress.clear();
            return std::move(job.record);
        }
        progress.show(job);
        if (wasInterrupted.exchange(false))
            jobs.cancel(submission.id);
        if (turn % 10 == 0)
            jobs.advance();
        std::this_thread::sleep_for(20ms);
    }
}

ExitStatus runJob(const JobOptions& options)
{
    options.checkCanReport();
    for (const int signal : {SIGINT, SIGTERM, SIGHUP})
        std::signal(signal, [](int) { wasInterrupted = true; });

    JobRequest request;
    try {
        request = requestFor(options);
    } catch (const Error& error) {
        options.writeReport(Report::ofFailure(error.status(), error.what()));
        throw;
    }

    Board board;
    Jobs jobs(board);
    const auto submission =
        jobs.submit(request, options.queue ? Jobs::Start::InTurn : Jobs::Start::Now, !options.detach);
    if (options.detach) {
        fmt::print("{}\n", numberOf(submission.id));
        return ExitStatus::Done;
    }

    const auto record = follow(jobs, submission);
    fs::remove(jobs.spool().outputOf(record.id));
    printOutcome(record, options.reportsToStandardOutput() ? stderr : stdout);
    if (options.reportsToStandardOutput())
        options.writeReport(record.report.value());
    return record.report.value().exitStatus;
}

ExitStatus runCheck(const JobOptions& options)
{
    options.checkCanReport();
    try {
        const auto report = checkJob(requestFor(options), options.isDeep, options.asJson);
        options.writeReport(report);
        return report.exitStatus;
    } catch (const Error& error) {
        options.writeReport(Report::ofFailure(error.status(), error.what()));
        throw;
    }
}

void addJobOptions(CLI::App& command, JobOptions& options)
{
    command.add_option("FILE", options.file, "A job file, a kernel, or an example's name")->required()->type_name("");
    options.addTo(command, "Stop this long after the first dispatch");
    command.add_option("--device", options.device, "An index or part of a name; by default the first GPU")
        ->type_name("D");
    command
        .add_option_function<std::string>(
            "--set", [&all = options.overrides.settings](const std::string& setting) { all.push_back(setting); },
            "Override an entry of [args], or one key of it: n=100, v.count=100")
        ->trigger_on_parse()
        ->type_name("NAME=VALUE");
    command.add_option("-D,--define", options.overrides.defines, "Define a macro, in place of the job's own")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    command.add_option("--kernel", options.overrides.kernel, "The kernel, where the source has several")
        ->type_name("NAME");
    command.add_option("--global", options.overrides.global, "The range: 1024, or 64,64")->type_name("SIZES");
    command.add_option("--local", options.overrides.local, "The size of a work-group")->type_name("SIZES");
    command.add_option("--out", options.out, "Where saved files go; by default the current folder")->type_name("DIR");
    command.add_flag("--force", options.cut.force, "Run in spite of errors found, or of a loop that cannot be cut");
    command.add_flag("--queue", options.queue, "Wait for a turn in the window's queue");
    command.add_flag("--detach", options.detach, "Print the job's id and return");
}

} // namespace

void addJobCommands(CLI::App& app, Action& action)
{
    auto [job, jobOptions] =
        addCommand<JobOptions>(app, action, "job", "Run a .toml job, a bare .cl kernel, or an example", runJob);
    addJobOptions(job, jobOptions);

    auto [check, checkOptions] =
        addCommand<JobOptions>(app, action, "check", "Look for faults in a job, without running it", runCheck);
    check.add_flag("--deep", checkOptions.isDeep, "Also run a few work-groups under Oclgrind");
    check.add_flag("--json", checkOptions.asJson, "Print the findings as JSON");
    addJobOptions(check, checkOptions);
}

} // namespace leash::cli
