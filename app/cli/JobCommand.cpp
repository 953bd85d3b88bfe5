#include "app/cli/Commands.h"
#include "app/cli/Terminal.h"
#include "core/job/Examples.h"

#include <csignal>
#include <thread>
#include <unistd.h>

namespace leash::cli {
namespace {

std::atomic<bool> wasInterrupted;

/// A report for "-" or /dev/stdout is ours to print: the worker's standard output is not the user's.
bool reportsToStandardOutput(const JobOptions& options)
{
    return options.report == "-" || options.report == "/dev/stdout";
}

template <class Parse>
auto parseOption(std::string_view option, const std::string& text, Parse parse)
{
    try {
        return parse(text);
    } catch (const Error& error) {
        throw badInput("{}: {}", option, error.what());
    }
}

JobRequest requestFor(const JobOptions& options)
{
    JobRequest request{.file = findJob(options.file),
                       .overrides = options.overrides,
                       .device = options.device,
                       .cut = options.cut,
                       .outFolder = fs::current_path() / options.out.value_or("")};
    request.cut.finest = options.slice == "min";
    if (options.slice && !request.cut.finest)
        request.cut.slice = parseOption("--slice", *options.slice, parseDuration);
    if (request.cut.slice > CutOptions::longestSlice)
        throw badInput("--slice: dispatches that long can trip the GPU's watchdog; give at most {}",
                       formatDuration(CutOptions::longestSlice));
    if (options.cap)
        request.cap = parseOption("--cap", *options.cap, Cap::parse);
    if (options.timeout)
        request.timeout = parseOption("--timeout", *options.timeout, parseDuration);
    if (options.buildTimeout)
        request.buildTimeout = parseOption("--build-timeout", *options.buildTimeout, parseDuration);
    if (options.report && !reportsToStandardOutput(options))
        request.reportFile = fs::current_path() / *options.report;

    // What is wrong with the file itself should not have to wait for a turn in the queue.
    JobFile::load(request.file, request.overrides);
    return request;
}

void writeReport(const JobOptions& options, const Report& report)
{
    const auto text = dump(report, 2) + '\n';
    if (reportsToStandardOutput(options))
        fmt::print("{}", text);
    else if (options.report)
        replaceFile(*options.report, text);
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

} // namespace

ExitStatus runJob(const JobOptions& options)
{
    if (options.report && !reportsToStandardOutput(options)) {
        const auto path = fs::current_path() / *options.report;
        if (fs::is_directory(path) || (!fs::is_other(path) && access(path.parent_path().c_str(), W_OK) != 0))
            throw badInput("--report: cannot write {}; name a file in a folder that exists", path.string());
    }
    for (const int signal : {SIGINT, SIGTERM, SIGHUP})
        std::signal(signal, [](int) { wasInterrupted = true; });

    JobRequest request;
    try {
        request = requestFor(options);
    } catch (const Error& error) {
        writeReport(options, Report::ofFailure(error.status(), error.what()));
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
    printOutcome(record, reportsToStandardOutput(options) ? stderr : stdout);
    if (reportsToStandardOutput(options))
        writeReport(options, record.report.value());
    return record.report.value().exitStatus;
}

} // namespace leash::cli
