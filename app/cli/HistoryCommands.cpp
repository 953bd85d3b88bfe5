#include "app/cli/JobCommand.h"
#include "app/cli/Terminal.h"
#include "core/base/Text.h"
#include "core/history/store/Comparison.h"
#include "core/history/store/Export.h"
#include "core/history/store/History.h"
#include "core/history/store/Rerun.h"

namespace leash::cli {
namespace {

using history::formatPrecisely;
using history::History;

struct HistoryOptions {
    std::vector<std::uint64_t> ids;
    std::string filter;
    std::size_t count = SIZE_MAX;
    std::optional<std::string> limit;
    std::optional<std::string> out;
    std::string format = "csv";
    bool json = false;
    bool source = false;
    bool output = false;
    bool telemetry = false;
    bool queue = false;
    bool detach = false;

    JobId id(std::size_t index = 0) const { return JobId{ids.at(index)}; }
};

void printNotes(const std::vector<std::string>& notes)
{
    for (const auto& note : notes)
        fmt::print(stderr, "gpuleash: {}\n", printable(note));
}

/// A redirection to a full disk must not pass for a whole export.
void printAll(std::string_view text)
{
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
        throw systemError("cannot write to standard output");
}

void listHistory(const History& history, const HistoryOptions& options)
{
    const auto jobs = history.list(options.filter, options.count);
    if (options.json) {
        auto json = Json::array();
        for (const auto& job : jobs)
            json.push_back(asJson(job));
        printAll(dump({{"jobs", json}}, 2) + '\n');
        return;
    }
    std::vector<Row> rows{{"ID", "STARTED", "NAME", "STATUS", "GPU TIME", "IN ALL", "DEVICE"}};
    const auto unlessZero = [](Duration time) { return time > 0ns ? formatPrecisely(time) : "-"; };
    for (const auto& job : jobs) {
        rows.push_back({std::to_string(numberOf(job.id)), job.startedText(), job.request.name(),
                        std::string(job.report->status()), unlessZero(job.times().gpu), unlessZero(job.times().wall),
                        job.report->device});
    }
    printAll(!jobs.empty() ? tableOf(rows) : options.filter.empty() ? "The history is empty.\n" : "No job matches.\n");
}

void showPastJob(const History& history, const HistoryOptions& options)
{
    const auto recording = history.load(options.id());
    if (options.json) {
        printAll(dump(asJson(recording), 2) + '\n');
    } else if (options.source) {
        if (recording.sources.empty())
            throw badInput("no source was kept of job {}", options.ids[0]);
        printAll(recording.listing());
    } else if (options.output) {
        printAll(recording.output);
    } else {
        printAll(printable(fmt::format("{}\n", fmt::join(recording.summary(), "\n  "))));
    }
}

void comparePastJobs(const History& history, const HistoryOptions& options)
{
    const history::Comparison comparison(history.load(options.id(0)), history.load(options.id(1)));
    std::vector<Row> rows{{"", fmt::format("JOB {}", options.ids[0]), fmt::format("JOB {}", options.ids[1]), "CHANGE"}};
    for (const auto& [name, before, after, change] : comparison.figures)
        rows.push_back({name, before, after, change});
    const auto differences = comparison.differences.empty()
        ? "Arguments and sources are the same."
        : fmt::format("{}", fmt::join(comparison.differences, "\n"));
    printAll(fmt::format("{}\n{}\n\n{}\n{}\n", comparison.verdict, printable(comparison.outputs.verdict), tableOf(rows),
                         printable(differences)));
}

void exportPastJob(const History& history, const HistoryOptions& options)
{
    const auto recording = history.load(options.id());
    printNotes(recording.gaps());
    printAll(options.format == "trace" ? asTrace(recording)
                 : options.telemetry   ? telemetryAsCsv(recording)
                                       : dispatchesAsCsv(recording));
}

void deletePastJobs(const History& history, const HistoryOptions& options)
{
    std::vector<JobId> ids;
    for (const auto id : options.ids)
        ids.push_back(JobId{id});
    history.remove(ids);
}

void showOrSetLimit(const History& history, const HistoryOptions& options)
{
    if (options.limit)
        history.setLimit(history::SizeLimit::parse(*options.limit));
    const auto limit = history::SizeLimit::load().bytes;
    printAll(options.json
                 ? dump({{"limit_bytes", limit}, {"size_bytes", history.size()}, {"file", history.path()}}, 2) + '\n'
                 : fmt::format("{} of at most {}, in {}\n", formatBytes(history.size()), formatBytes(limit),
                               printable(history.path().string())));
}

using HistoryUse = std::function<void(const History&, const HistoryOptions&)>;

ExitStatus useHistory(const HistoryUse& use, const HistoryOptions& options)
{
    History history;
    history.refresh();
    try {
        use(history, options);
    } catch (const Error& error) {
        // That a file was set aside explains a job that is missing; another fault would only be told twice.
        if (error.status() == ExitStatus::BadInput)
            printNotes(history.notices());
        throw;
    }
    printNotes(history.notices());
    return ExitStatus::Done;
}

ExitStatus rerunPastJob(const HistoryOptions& options)
{
    history::Rerun rerun;
    useHistory([&](const History& history, const auto&) { rerun = history::Rerun::of(history.load(options.id())); },
               options);
    if (options.out)
        rerun.request.outFolder = fs::current_path() / *options.out;
    else
        rerun.keepSavedFilesApart(options.id());
    printNotes(rerun.notes);

    Foreground foreground;
    if (options.detach) {
        foreground.detach(rerun.request, options.queue);
        return ExitStatus::Done;
    }
    const auto record = foreground.run(rerun.request, options.queue);
    printOutcome(record);
    return record.report.value().exitStatus;
}

} // namespace

void addHistoryCommands(CLI::App& app, Action& action)
{
    const auto options = std::make_shared<HistoryOptions>();
    // A command's last callback comes after its subcommand's, so the action is chosen as each begins.
    const auto add = [&](CLI::App& parent, const char* name, const char* summary,
                         const std::function<ExitStatus(const HistoryOptions&)>& run) {
        return parent.add_subcommand(name, summary)->preparse_callback([&action, options, run](std::size_t) {
            action = [options, run] { return run(*options); };
        });
    };
    const auto with = [](const HistoryUse& use) { return std::bind_front(useHistory, use); };
    const auto addIds = [&](CLI::App* command) {
        return command->add_option("ID", options->ids, "As `gpuleash history` shows it")->required()->type_name("");
    };

    auto* list = add(app, "history", "List past jobs, and show, compare or rerun them", with(listHistory));
    list->require_subcommand(0, 1);
    list->add_flag("--json", options->json, "As JSON");
    list->add_option("--filter", options->filter, "Only those with this in their command, status or device")
        ->type_name("TEXT");
    list->add_option("-n,--count", options->count, "Only this many of the newest")
        ->check(CLI::Range(1.0, 1e18).description(""))
        ->type_name("N");

    auto* show = add(*list, "show", "Show how a job went", with(showPastJob));
    addIds(show)->expected(1)->allow_extra_args(false);
    auto* asJson = show->add_flag("--json", options->json, "As JSON, with its sources and output");
    auto* source = show->add_flag("--source", options->source, "Print its sources as they were")->excludes(asJson);
    show->add_flag("--output", options->output, "Print the end of its output")->excludes(asJson)->excludes(source);

    addIds(
        add(*list, "compare", "Say whether the second of two jobs got faster, and what differs", with(comparePastJobs)))
        ->expected(2)
        ->allow_extra_args(false);

    auto* rerun = add(*list, "rerun", "Run a job again, with its source as it was", rerunPastJob);
    addIds(rerun)->expected(1)->allow_extra_args(false);
    rerun->add_option("--out", options->out, "Where saved files go; by default a new folder beside the old ones")
        ->type_name("DIR");
    rerun->add_flag("--queue", options->queue, "Wait for a turn in the window's queue");
    rerun->add_flag("--detach", options->detach, "Print the job's id and return");

    addIds(add(*list, "delete", "Delete jobs from the history", with(deletePastJobs)));
    add(*list, "clear", "Delete every job from the history",
        with([](const History& history, const auto&) { history.clear(); }));

    auto* limit = add(*list, "limit", "Show or set how large the history may grow", with(showOrSetLimit));
    limit->add_option("SIZE", options->limit, "Such as 64M or 2G; the oldest jobs make room")->type_name("");
    limit->add_flag("--json", options->json, "As JSON");

    auto* output = add(app, "export", "Print a past job's dispatches as CSV, or as a trace", with(exportPastJob));
    addIds(output)->expected(1)->allow_extra_args(false);
    output->add_option("--format", options->format, "csv by default; trace is for Perfetto")
        ->check(CLI::IsMember({"csv", "trace"}))
        ->type_name("FORMAT");
    output->add_flag("--telemetry", options->telemetry, "In CSV, the cap and the sensors in place of the dispatches");
}

} // namespace leash::cli
