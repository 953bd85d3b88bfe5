#include "core/jobs/report/Report.h"

#include "core/base/Text.h"
#include "core/cap/board/CapJson.h"

namespace leash {
namespace {

bool isOverCap(const Report& report)
{
    return report.share * 100 > report.lowestCap().percent() + 0.5;
}

std::string describeCap(const Report& report)
{
    const auto cap = report.lowestCap();
    if (cap.percent() == 100)
        return cap.isOff() ? "with the cap off" : "under the automatic cap";
    const auto* whose = cap == report.deviceCap ? "device" : cap == report.jobCap ? "job's" : "outer job's";
    if (report.wasTooShortForCap)
        return fmt::format("too short a time to be held to the {} cap of {}", whose, cap.text());
    return fmt::format("{} the {} cap of {}", isOverCap(report) ? "ending under" : "under", whose, cap.text());
}

std::string describeKernel(const KernelReport& kernel)
{
    auto line =
        fmt::format("{}: {}{}", kernel.name, nameOf(kernel.protection), kernel.exact ? "" : ", may round differently");
    if (kernel.reason)
        line += fmt::format(" ({})", *kernel.reason);
    if (kernel.trusted > 0)
        return line
            + fmt::format(", but after many brief launches {} sent on trust, which --strict prevents",
                          formatCount(kernel.trusted, "was", "were"));
    if (kernel.way < kernel.protection)
        line +=
            kernel.way == Protection::Whole ? ", and brief enough to go uncut" : ", and brief enough to go by range";
    return line;
}

/// Where many kernels have one reason, it is given once.
void describeKernels(const std::vector<KernelReport>& kernels, std::vector<std::string>& lines)
{
    constexpr std::size_t mostNamed = 3;
    std::map<std::string, std::size_t> alike;
    const auto verdictOf = [](KernelReport kernel) {
        kernel.name.clear();
        return describeKernel(kernel);
    };
    for (const auto& kernel : kernels)
        alike[verdictOf(kernel)] += kernel.reason ? 1 : 0;
    std::set<std::string> given;
    for (const auto& kernel : kernels) {
        const auto verdict = verdictOf(kernel);
        if (alike[verdict] <= mostNamed)
            lines.push_back(describeKernel(kernel));
        else if (given.insert(verdict).second)
            lines.push_back(fmt::format("{} and {} other kernels{}", kernel.name, alike[verdict] - 1, verdict));
    }
}

void describePipeline(const std::vector<KernelReport>& kernels, std::vector<std::string>& lines)
{
    Duration total{};
    for (const auto& kernel : kernels)
        total += kernel.gpuTime.value_or(0ns);
    for (const auto& kernel : kernels) {
        auto& line = lines.emplace_back(describeKernel(kernel));
        if (kernel.gpuTime > 0ns) {
            line += fmt::format("; {} on the GPU ({:.0f} %) in {}", formatDuration(*kernel.gpuTime),
                                100 * toSeconds(*kernel.gpuTime) / toSeconds(total),
                                formatCount(kernel.launches, "launch", "launches"));
        }
    }
}

} // namespace

void Report::setDispatches(const DispatchStatistics& statistics)
{
    const auto& latencies = statistics.latencies();
    elapsed = statistics.elapsed();
    share = statistics.share();
    dispatches = latencies.count();
    median = latencies.quantile(0.5);
    p99 = latencies.quantile(0.99);
    longest = latencies.longest();
}

void Report::setCaps(const Board& board, const Seat& seat, const std::vector<OuterJob>& outerJobs)
{
    const auto last = seat.status.load();
    jobCap = seat.cap;
    deviceCap = last.device ? board.cap(*last.device) : Cap::off();
    for (const auto& [id, cap] : outerJobs) {
        const auto* outer = board.seatOf(id);
        outerCap = std::min(outerCap, outer ? outer->cap.load() : cap);
    }
    // A dispatch is sent while a slice is still owed, and the pause that pays for the last two comes after the end.
    // Savings can come from before the start, as while the driver compiled the first dispatch.
    const auto excess = scaled(elapsed, share - lowestCap().fraction());
    wasTooShortForCap = isOverCap(*this) && excess <= 2 * (last.slice + longest) + Debt::mostSaved(lowestCap());
}

KernelReport& Report::add(const KernelReport& kernel)
{
    const auto known = std::ranges::find_if(
        kernels, [&](const KernelReport& other) { return other.api == kernel.api && other.name == kernel.name; });
    if (known == kernels.end())
        return kernels.emplace_back(kernel);
    if (kernel.reason && (kernel.protection <= known->protection || !known->reason))
        known->reason = kernel.reason;
    known->protection = std::min(known->protection, kernel.protection);
    known->way = std::max(known->way, kernel.way);
    known->exact &= kernel.exact;
    known->launches += kernel.launches;
    known->dispatches += kernel.dispatches;
    return *known;
}

std::string_view Report::status() const
{
    switch (exitStatus) {
    case ExitStatus::Done: return "done";
    case ExitStatus::Cancelled: return "cancelled";
    case ExitStatus::TimedOut: return "timed-out";
    default: return "failed";
    }
}

void to_json(Json& json, const KernelReport& kernel)
{
    json = {{"name", kernel.name},         {"api", kernel.api},
            {"launches", kernel.launches}, {"dispatches", kernel.dispatches},
            {"gpu_s", kernel.gpuTime},     {"protection", kernel.protection},
            {"way", kernel.way},           {"trusted", kernel.trusted},
            {"exact", kernel.exact},       {"reason", kernel.reason}};
}

void from_json(const Json& json, KernelReport& kernel)
{
    json.at("name").get_to(kernel.name);
    json.at("launches").get_to(kernel.launches);
    json.at("dispatches").get_to(kernel.dispatches);
    json.at("protection").get_to(kernel.protection);
    json.at("exact").get_to(kernel.exact);
    json.at("reason").get_to(kernel.reason);
    kernel.api = json.value("api", kernel.api);
    json.value("gpu_s", Json()).get_to(kernel.gpuTime);
    kernel.way = json.value("way", kernel.protection);
    kernel.trusted = json.value("trusted", kernel.trusted);
}

void to_json(Json& json, const Report& report)
{
    Apis apis;
    for (const auto& kernel : report.kernels) {
        if (kernel.launches > 0)
            apis.insert(kernel.api);
    }
    json = {{"version", 1},
            {"status", report.status()},
            {"exit_status", report.exitStatus},
            {"message", report.message},
            {"device", report.device},
            {"wall_s", report.wall},
            {"dispatching_s", report.elapsed},
            {"predicted_s", report.predicted},
            {"share_percent", report.share * 100},
            {"device_cap_percent", report.deviceCap.percent()},
            {"job_cap_percent", report.jobCap.percent()},
            {"device_cap_setting", report.deviceCap},
            {"job_cap_setting", report.jobCap},
            {"too_short_for_cap", report.wasTooShortForCap},
            {"dispatches", report.dispatches},
            {"dispatch_ms",
             {{"p50", toMilliseconds(report.median)},
              {"p99", toMilliseconds(report.p99)},
              {"max", toMilliseconds(report.longest)}}},
            {"clock", report.usedHostClock ? "host" : "device"},
            {"apis", apis},
            {"kernels", report.kernels},
            {"builds", Json::array()},
            {"findings", report.findings},
            {"checked", report.checked},
            {"saved", report.saved}};
    if (report.outputs)
        json["outputs"] = report.outputs;
    if (!report.outerCap.isOff())
        json["outer_cap_setting"] = report.outerCap;
    if (!report.innerJobs.empty())
        json["inner_jobs"] = report.innerJobs;
    if (report.attached)
        json.update({{"attached", report.attached}, {"program_status", report.programStatus}});
    if (report.attached || !report.notes.empty())
        json["notes"] = report.notes;
    for (const auto& [options, outcome, took, step] : report.builds)
        json["builds"].push_back({{"options", options}, {"outcome", outcome}, {"seconds", took}, {"step", step}});
}

void from_json(const Json& json, Report& report)
{
    const auto milliseconds = [&](const char* key) {
        return fromSeconds(json.at("dispatch_ms").at(key).get<double>() / 1000);
    };
    json.at("exit_status").get_to(report.exitStatus);
    json.at("message").get_to(report.message);
    json.at("device").get_to(report.device);
    json.at("wall_s").get_to(report.wall);
    json.at("dispatching_s").get_to(report.elapsed);
    report.share = json.at("share_percent").get<double>() / 100;
    json.value("device_cap_setting", json.at("device_cap_percent")).get_to(report.deviceCap);
    json.value("job_cap_setting", json.at("job_cap_percent")).get_to(report.jobCap);
    report.outerCap = json.value("outer_cap_setting", Cap::off());
    report.wasTooShortForCap = json.value("too_short_for_cap", false);
    report.innerJobs = json.value("inner_jobs", report.innerJobs);
    json.at("dispatches").get_to(report.dispatches);
    report.median = milliseconds("p50");
    report.p99 = milliseconds("p99");
    report.longest = milliseconds("max");
    report.usedHostClock = json.at("clock") == "host";
    json.at("kernels").get_to(report.kernels);
    json.at("checked").get_to(report.checked);
    json.at("saved").get_to(report.saved);
    json.value("outputs", Json()).get_to(report.outputs);
    if (json.contains("attached")) {
        json.at("attached").get_to(report.attached);
        json.at("program_status").get_to(report.programStatus);
    }
    report.notes = json.value("notes", report.notes);
    json.at("findings").get_to(report.findings);
    json.value("predicted_s", Json()).get_to(report.predicted);
    for (const auto& build : json.at("builds"))
        report.builds.push_back({build.at("options"), build.at("outcome"), build.at("seconds").get<Duration>(),
                                 build.value("step", BuildReport().step)});
}

std::vector<std::string> summaryOf(const Report& report)
{
    auto lines = report.notes;
    for (const auto& finding : report.findings) {
        if (report.message.value_or("").find(finding.remark.text) == std::string::npos)
            lines.push_back(finding.text());
    }
    if (report.dispatches == 0) {
        // A wrapped program can die in its very first.
        if (report.attached)
            describeKernels(report.kernels, lines);
        return lines;
    }
    lines.push_back(fmt::format("share {:.1f} % of {} for {}, {}", report.share * 100, report.device,
                                formatDuration(report.elapsed), describeCap(report)));
    if (const auto& inner = report.innerJobs; !inner.empty())
        lines.push_back(fmt::format("that includes {} which ran inside it; `gpuleash history` has the kernels",
                                    inner.size() == 1 ? fmt::format("job {},", *inner.begin())
                                                      : fmt::format("{} jobs", inner.size())));
    lines.push_back(
        fmt::format("{}: p50 {}, p99 {}, longest {}{}", formatCount(report.dispatches, "dispatch", "dispatches"),
                    formatDuration(report.median), formatDuration(report.p99), formatDuration(report.longest),
                    report.usedHostClock ? " (by the host's clock: the driver's times made no sense)" : ""));
    (report.isPipeline() ? describePipeline : describeKernels)(report.kernels, lines);
    if (!report.checked.empty())
        lines.push_back(fmt::format("as expected: {}", fmt::join(report.checked, ", ")));
    for (const auto& path : report.saved)
        lines.push_back("saved " + path);
    return lines;
}

} // namespace leash
