#include "app/cli/JobCommand.h"

#include "app/cli/CheckCommand.h"
#include "app/cli/Terminal.h"
#include "core/jobs/file/Examples.h"
#include "core/programs/supervisor/ChildProgram.h"

#include <csignal>
#include <thread>
#include <unistd.h>

namespace leash::cli {
namespace {

std::atomic<int> interruption;

struct CheckOptions : JobOptions {
    bool isDeep = false;
    bool asJson = false;
};

/// What is wrong with the file itself should not have to wait for a turn in the queue.
JobRequest checkedRequest(const JobOptions& options)
{
    auto request = options.request();
    JobFile::load(request.file, request.overrides);
    return request;
}

ExitStatus runJob(const JobOptions& options)
{
    options.checkCanReport();
    std::optional<Foreground> foreground;
    JobRequest request;
    try {
        foreground.emplace();
        request = checkedRequest(options);
    } catch (const Error& error) {
        options.writeReport(Report::ofFailure(error.status(), error.what()));
        throw;
    }
    if (options.detach) {
        foreground->detach(request, options.queue);
        return ExitStatus::Done;
    }

    const auto record = foreground->run(request, options.queue);
    printOutcome(record, options.reportsToStandardOutput() ? stderr : stdout);
    if (options.reportsToStandardOutput())
        options.writeReport(record.report.value());
    return record.report.value().exitStatus;
}

ExitStatus runCheck(const CheckOptions& options)
{
    options.checkCanReport();
    try {
        const auto report = checkJob(checkedRequest(options), options.isDeep, options.asJson);
        options.writeReport(report);
        return report.exitStatus;
    } catch (const Error& error) {
        options.writeReport(Report::ofFailure(error.status(), error.what()));
        throw;
    }
}

} // namespace

void JobOptions::addTo(CLI::App& command)
{
    command.add_option("FILE", file, "A job file, a kernel, or an example's name")->required()->type_name("");
    LeashOptions::addTo(command, "Stop this long after the first dispatch");
    command.add_option("--device", device, "An index or part of a name; by default the first GPU")->type_name("D");
    command
        .add_option_function<std::string>(
            "--set", [&all = overrides.settings](const std::string& setting) { all.push_back(setting); },
            "Override an entry of [args], or one key of it: n=100, v.count=100")
        ->trigger_on_parse()
        ->type_name("NAME=VALUE");
    command.add_option("-D,--define", overrides.defines, "Define a macro, in place of the job's own")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    command.add_option("--kernel", overrides.kernel, "The kernel, where the source has several")->type_name("NAME");
    command.add_option("--global", overrides.global, "The range: 1024, or 64,64")->type_name("SIZES");
    command.add_option("--local", overrides.local, "The size of a work-group")->type_name("SIZES");
    command.add_option("--offset", overrides.offset, "The first global id in each dimension")->type_name("SIZES");
    command.add_option("--out", out, "Where saved files go; by default the current folder")->type_name("DIR");
    command.add_flag("--force", cut.force, "Run in spite of errors found, or of a loop that cannot be cut");
    command.add_flag("--keep-results", keepsResults, "Keep every buffer, for the window's Results page");
    command.add_flag("--queue", queue, "Wait for a turn in the window's queue");
    command.add_flag("--detach", detach, "Print the job's id and return");
}

JobRequest JobOptions::request() const
{
    JobRequest result{.file = findJob(file),
                      .overrides = overrides,
                      .device = device,
                      .outFolder = fs::current_path() / out.value_or(""),
                      .keepsResults = keepsResults};
    applyTo(result);
    return result;
}

Foreground::Foreground()
{
    for (const int signal : {SIGINT, SIGTERM, SIGHUP})
        std::signal(signal, [](int number) { interruption = number; });
}

JobRecord Foreground::run(const JobRequest& request, bool inTurn, std::FILE* output)
{
    const auto submission = m_jobs.submit(request, inTurn ? Jobs::Start::InTurn : Jobs::Start::Now, true);
    ProgressLine progress;
    bool isCancelled = false;
    for (unsigned turn = 1;; ++turn) {
        auto job = m_jobs.view(submission.id);
        if (const auto text = submission.attachment.readRest().value_or(""); !text.empty()) {
            progress.clear();
            std::fwrite(text.data(), 1, text.size(), output);
            std::fflush(output);
        }
        if (job.stage == Stage::Ended) {
            progress.clear();
            fs::remove(m_jobs.spool().outputOf(submission.id));
            return std::move(job.record);
        }
        progress.show(job);
        if (wasInterrupted() && !std::exchange(isCancelled, true))
            m_jobs.cancel(submission.id);
        if (turn % 10 == 0)
            m_jobs.advance();
        std::this_thread::sleep_for(20ms);
    }
}

void Foreground::detach(const JobRequest& request, bool inTurn)
{
    fmt::print("{}\n", numberOf(m_jobs.submit(request, inTurn ? Jobs::Start::InTurn : Jobs::Start::Now).id));
}

bool Foreground::wasInterrupted()
{
    return interruption != 0;
}

void Foreground::passOnInterrupt()
{
    if (interruption == SIGINT)
        dieOf(SIGINT);
}

void addJobCommands(CLI::App& app, Action& action)
{
    auto [job, jobOptions] =
        addCommand<JobOptions>(app, action, "job", "Run a .toml job, a bare .cl kernel, or an example", runJob);
    jobOptions.addTo(job);

    auto [check, checkOptions] =
        addCommand<CheckOptions>(app, action, "check", "Look for faults in a job, without running it", runCheck);
    check.add_flag("--deep", checkOptions.isDeep, "Also run a few work-groups under Oclgrind");
    check.add_flag("--json", checkOptions.asJson, "Print the findings as JSON");
    checkOptions.addTo(check);
}

} // namespace leash::cli
