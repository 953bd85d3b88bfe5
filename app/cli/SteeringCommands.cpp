#include "app/cli/Commands.h"
#include "app/cli/Terminal.h"
#include "core/cap/board/CapJson.h"

#include <fmt/ranges.h>

#include <set>
#include <thread>

namespace leash::cli {
namespace {

std::vector<JobId> idsOf(const Selection& selection, const Jobs& jobs)
{
    if (!selection.all && selection.ids.empty())
        throw badInput("name a job by its id, or pass --all; `gpuleash jobs` lists them");
    std::vector<JobId> ids;
    for (const auto id : selection.ids)
        ids.push_back(jobs.view(JobId{id}).id());
    for (const auto& job : selection.all ? jobs.list() : std::vector<JobView>{})
        ids.push_back(job.id());
    return ids;
}

/// Of a long queue, the first jobs can be pruned before we have come to them.
bool isForgotten(JobId id, const Jobs& jobs)
{
    return std::ranges::none_of(std::array{Stage::Queued, Stage::Running, Stage::Ended},
                                [&](Stage stage) { return jobs.spool().find(stage, id).has_value(); });
}

std::string capColumnOf(const JobView& job)
{
    if (!job.isLeashed)
        return "";
    auto own = job.cap.isOff() ? "" : job.cap.text();
    if (const auto& outer = job.record.outerJobs; !outer.empty())
        return fmt::format("{}{}inside job {}", own, own.empty() ? "" : ", ", numberOf(outer.back().id));
    return own;
}

Json jsonOf(const JobView& job)
{
    const auto& status = job.status;
    const auto& report = job.record.report;
    const auto unlessEmpty = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    return {{"id", numberOf(job.id())},
            {"name", job.record.request.name()},
            {"file", job.record.request.file},
            {"command", job.record.request.commandLine()},
            {"status", job.state()},
            {"activity", job.activity()},
            {"leashed", job.isLeashed},
            {"idle", job.isIdle},
            {"inside", job.record.outerJobs.empty() ? Json() : Json(job.record.outerJobs.back().id)},
            {"device", unlessEmpty(report ? report->device : status.deviceName.str())},
            {"pid", status.pid > 0 ? Json(status.pid) : Json()},
            {"cap_percent", job.capInForce.cap.percent()},
            {"cap_setting", job.cap},
            {"cap_reason", nameOf(job.capInForce.reason)},
            {"progress_percent", job.progress() * 100},
            {"time_left_s", status.timeLeft},
            {"kernel", unlessEmpty(status.kernel.str())},
            {"protection", status.protection},
            {"reason", unlessEmpty(status.reason.str())},
            {"report", report}};
}

} // namespace

ExitStatus listJobs(bool withEnded, bool asJson)
{
    Board board;
    Jobs jobs(board);
    jobs.advance();

    auto json = Json::array();
    std::vector<Row> rows{{"ID", "NAME", "STATE", "PROGRESS", "PROTECTION", "CAP", "DEVICE"}};
    for (const auto& job : jobs.list(withEnded)) {
        json.push_back(jsonOf(job));
        rows.push_back({std::to_string(numberOf(job.id())), job.record.request.name(), std::string(job.activityText()),
                        progressText(job), job.status.protection ? std::string(nameOf(*job.status.protection)) : "",
                        capColumnOf(job), job.record.report ? job.record.report->device : job.status.deviceName.str()});
    }
    fmt::print("{}",
               asJson             ? dump({{"jobs", json}}, 2) + '\n'
                   : json.empty() ? "No jobs are running or queued.\n"
                                  : tableOf(rows));
    return ExitStatus::Done;
}

ExitStatus steerJobs(Steering steering, const Selection& selection)
{
    Board board;
    Jobs jobs(board);
    auto ids = idsOf(selection, jobs);
    // From the back, so that stopping one job does not start the next.
    if (steering != Steering::Resume)
        std::ranges::reverse(ids);

    std::set<std::uint64_t> ended;
    for (const auto id : ids) {
        if (selection.all && isForgotten(id, jobs))
            continue;
        const bool wasLive =
            steering == Steering::Cancel ? jobs.cancel(id) : jobs.setPaused(id, steering == Steering::Pause);
        if (!wasLive && !selection.all)
            ended.insert(numberOf(id));
        if (wasLive && steering == Steering::Pause && !jobs.view(id).isLeashed)
            fmt::print(stderr, "gpuleash: job {} is not leashed, so it runs on until it sends a launch through us\n",
                       numberOf(id));
    }
    if (ended.size() == 1)
        throw badInput("job {} has already ended", *ended.begin());
    if (!ended.empty())
        throw badInput("jobs {} have already ended", fmt::join(ended, ", "));
    return ExitStatus::Done;
}

ExitStatus startJobsNow(const std::vector<std::uint64_t>& ids)
{
    Board board;
    Jobs jobs(board);
    for (const auto id : idsOf({ids}, jobs)) {
        if (!jobs.startNow(id) && jobs.view(id).stage != Stage::Running)
            throw badInput("job {} has already ended", numberOf(id));
    }
    return ExitStatus::Done;
}

ExitStatus waitForJobs(const Selection& selection)
{
    Board board;
    Jobs jobs(board);
    auto firstFailure = ExitStatus::Done;
    for (const auto id : idsOf(selection, jobs)) {
        if (selection.all && isForgotten(id, jobs))
            continue;
        for (unsigned turn = 0; jobs.view(id).stage != Stage::Ended; ++turn) {
            if (turn % 40 == 0)
                jobs.advance();
            std::this_thread::sleep_for(5ms);
        }
        const auto record = jobs.view(id).record;
        fmt::print("{}", tryReadFile(jobs.spool().outputOf(id)).value_or(""));
        printOutcome(record);
        if (firstFailure == ExitStatus::Done)
            firstFailure = record.report.value().exitStatus;
    }
    return firstFailure;
}

} // namespace leash::cli
