#include "core/history/store/Recording.h"

#include "core/base/Text.h"

#include <fmt/chrono.h>

namespace leash::history {

DispatchGroup DispatchGroup::of(const DispatchRecord& record)
{
    return {record, 1, record.span, record.span.length(), record.charged, record.waited};
}

void DispatchGroup::absorb(const DispatchGroup& later)
{
    if (later.longest.span.length() > longest.span.length())
        longest = later.longest;
    count += later.count;
    span = {std::min(span.start, later.span.start), std::max(span.end, later.span.end)};
    busy += later.busy;
    charged += later.charged;
    waited += later.waited;
}

void Sample::absorb(const Sample& later)
{
    for (const auto field : {&Sample::busyPercent, &Sample::othersPercent, &Sample::powerW, &Sample::clockMhz,
                             &Sample::temperatureC, &Sample::fanRpm})
        this->*field = std::max(this->*field, later.*field);
    vramUsedBytes = std::max(vramUsedBytes, later.vramUsedBytes);
    wasReset |= later.wasReset;
}

Times Times::of(const Report& report)
{
    Times times{.gpu = scaled(report.elapsed, report.share), .wall = report.wall};
    times.waiting = report.elapsed - times.gpu;
    for (const auto& build : report.builds)
        times.build += build.took;
    return times;
}

Times PastJob::times() const
{
    return report && report->wall > 0ns ? Times::of(*report) : Times{.gpu = busy, .wall = length};
}

std::string PastJob::startedText() const
{
    const auto time = std::chrono::system_clock::to_time_t(started);
    std::tm local{};
    return localtime_r(&time, &local) ? fmt::format("{:%F %T}", local) : std::string();
}

Span Recording::spanOfPhase(std::size_t index) const
{
    const auto start = phases.at(index).time;
    return {start, index + 1 < phases.size() ? phases[index + 1].time : std::max(start, Instant(job.length))};
}

std::vector<std::string> Recording::gaps() const
{
    std::vector<std::string> lines;
    if (job.coverage == PastJob::Coverage::None && job.report && job.report->wall > 0ns)
        lines.emplace_back("only the report was kept: the job could not be recorded while it ran");
    if (job.coverage == PastJob::Coverage::Part)
        lines.push_back(
            fmt::format("the recording ends after {}, which may be before the job did", formatDuration(job.length)));
    if (dispatches.stride > 1)
        lines.push_back(fmt::format("of every {} dispatches the longest was kept, with their exact totals",
                                    formatCount(dispatches.stride)));
    if (job.lost > 0)
        lines.push_back(formatCount(job.lost, "dispatch", "dispatches") + " went by too fast to be recorded");
    if (samples.stride > 1)
        lines.push_back(fmt::format("of every {} sensor readings the highest was kept", formatCount(samples.stride)));
    for (const auto& source : sources) {
        if (!source.text)
            lines.push_back(nameOf(source) + " was too large to keep");
    }
    return lines;
}

std::vector<std::string> Recording::summary() const
{
    const auto& report = job.report.value();
    const auto times = job.times();
    std::vector lines{
        fmt::format("{}: {}, job {} of {}", job.request.name(), report.status(), numberOf(job.id), job.startedText()),
        job.request.commandLine()};
    if (report.message)
        lines.push_back(*report.message);
    if (report.dispatches == 0 && times.gpu > 0ns)
        lines.push_back(fmt::format("GPU time {}", formatPrecisely(times.gpu)));
    if (report.dispatches > 0)
        lines.push_back(fmt::format("GPU time {}, build {}, waiting {}, in all {}", formatPrecisely(times.gpu),
                                    formatPrecisely(times.build), formatPrecisely(times.waiting),
                                    formatPrecisely(times.wall)));
    std::ranges::move(summaryOf(report), std::back_inserter(lines));
    std::ranges::move(gaps(), std::back_inserter(lines));
    return lines;
}

std::string Recording::listing() const
{
    std::string all;
    for (const auto& source : sources) {
        all += fmt::format("{}=== {}\n{}", all.empty() ? "" : "\n", nameOf(source),
                           source.text.value_or("(too large to keep)"));
        all += all.ends_with('\n') ? "" : "\n";
    }
    return all;
}

std::string Recording::nameOf(const SourceFile& source) const
{
    const auto folder = job.request.file.parent_path().lexically_normal();
    return source.path.is_absolute() ? source.path.lexically_relative(folder) : source.path;
}

std::string formatPrecisely(Duration duration)
{
    if (duration == 0ns)
        return "0 s";
    if (duration >= 10min)
        return formatDuration(duration);
    const auto [unit, name] = duration < 999'500ns ? std::pair<Duration, const char*>(1us, "µs")
        : duration < 999'500us                     ? std::pair<Duration, const char*>(1ms, "ms")
                                                   : std::pair<Duration, const char*>(1s, "s");
    const double amount = toSeconds(duration) / toSeconds(unit);
    return fmt::format("{:.{}f} {}", amount, amount < 9.995 ? 2 : amount < 99.95 ? 1 : 0, name);
}

} // namespace leash::history
