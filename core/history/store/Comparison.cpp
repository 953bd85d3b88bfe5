#include "core/history/store/Comparison.h"

#include "core/base/Text.h"
#include "core/history/store/Diff.h"

#include <cmath>

namespace leash::history {
namespace {

/// Two runs of one job differ by about this much.
constexpr double noise = 0.02;

Comparison::Figure timeFigure(std::string name, Duration before, Duration after)
{
    Comparison::Figure figure{std::move(name), formatPrecisely(before), formatPrecisely(after)};
    if (before == 0ns || after == 0ns)
        return figure;
    const double ratio = toSeconds(after) / toSeconds(before);
    const auto percent = std::lround((ratio - 1) * 100);
    figure.change = ratio >= 2 ? fmt::format("× {:.1f}", ratio)
                               : fmt::format("{}{} %",
                                             percent < 0       ? "−"
                                                 : percent > 0 ? "+"
                                                               : "",
                                             std::abs(percent));
    return figure;
}

/// Of the kernels that both ran.
std::vector<Comparison::Figure> kernelFigures(const Report& before, const Report& after)
{
    std::vector<Comparison::Figure> figures;
    for (const auto& kernel : after.kernels) {
        const auto earlier = std::ranges::find(before.kernels, kernel.name, &KernelReport::name);
        if (earlier != before.kernels.end() && earlier->gpuTime && kernel.gpuTime)
            figures.push_back(timeFigure("  " + kernel.name, *earlier->gpuTime, *kernel.gpuTime));
    }
    return figures;
}

/// The command's options, one to a line. The job file is left out, since the sources speak for it.
std::string argumentsOf(const PastJob& job)
{
    const auto words = splitWords(job.request.commandLine());
    std::string text = job.request.program.empty() ? "job " + job.request.name() : "run";
    for (std::size_t i = job.request.program.empty() ? 3 : 2; i < words.size(); ++i)
        text += (words[i].starts_with('-') ? '\n' : ' ') + words[i];
    return text;
}

/// By name, except that files which were renamed, or saved under another name, are paired in their order.
std::vector<std::pair<const SourceFile*, const SourceFile*>> pairSources(const Recording& before,
                                                                         const Recording& after)
{
    std::vector<std::pair<const SourceFile*, const SourceFile*>> pairs;
    for (const auto& source : before.sources)
        pairs.emplace_back(&source, nullptr);
    std::vector<const SourceFile*> rest;
    const auto place = [&](const SourceFile& source, const auto& fits) {
        const auto free =
            std::ranges::find_if(pairs, [&](const auto& pair) { return !pair.second && fits(*pair.first); });
        if (free != pairs.end())
            free->second = &source;
        return free != pairs.end();
    };
    for (const auto& source : after.sources) {
        if (!place(source, [&](const SourceFile& old) { return before.nameOf(old) == after.nameOf(source); }))
            rest.push_back(&source);
    }
    for (const auto* source : rest) {
        if (!place(*source, [&](const SourceFile& old) { return old.path.extension() == source->path.extension(); }))
            pairs.emplace_back(nullptr, source);
    }
    return pairs;
}

std::vector<std::string> differencesBetween(const Recording& before, const Recording& after)
{
    std::vector<std::string> all;
    const auto add = [&](const std::string& name, const std::vector<std::string>& lines) {
        if (!lines.empty())
            all.push_back("=== " + name);
        all.insert(all.end(), lines.begin(), lines.end());
    };
    auto arguments = differenceOf(argumentsOf(before.job), argumentsOf(after.job));
    std::erase_if(arguments, [](const std::string& line) { return line[0] != '-' && line[0] != '+'; });
    for (auto& line : arguments)
        line.insert(1, " ");
    add("arguments", arguments);

    if (before.sources.empty() || after.sources.empty()) {
        add("source",
            {fmt::format(" that of job {} was not kept", numberOf((before.sources.empty() ? before : after).job.id))});
        return all;
    }
    for (const auto& [old, young] : pairSources(before, after)) {
        const auto name = young ? after.nameOf(*young) : before.nameOf(*old);
        if ((old && !old->text) || (young && !young->text))
            add(name, {" too large to keep"});
        else
            add(name, differenceOf(old ? *old->text : "", young ? *young->text : ""));
    }
    return all;
}

} // namespace

Comparison::Comparison(const Recording& before, const Recording& after)
    : differences(differencesBetween(before, after))
    , outputs(before, after)
{
    const auto& first = before.job.report.value();
    const auto& second = after.job.report.value();
    const auto was = before.job.times();
    const auto is = after.job.times();
    const auto shareOf = [](const Report& report) { return fmt::format("{:.1f} %", report.share * 100); };
    const auto capOf = [](const Report& report) {
        return report.lowestCap().text() + (report.wasTooShortForCap ? " (too short to bind)" : "");
    };
    figures = {timeFigure("GPU time", was.gpu, is.gpu),
               timeFigure("Build", was.build, is.build),
               timeFigure("Waiting", was.waiting, is.waiting),
               timeFigure("In all", was.wall, is.wall),
               {"Dispatches", formatCount(first.dispatches), formatCount(second.dispatches)},
               timeFigure("p50", first.median, second.median),
               timeFigure("p99", first.p99, second.p99),
               timeFigure("Longest", first.longest, second.longest),
               {"Share", shareOf(first), shareOf(second)},
               {"Cap", capOf(first), capOf(second)}};
    if (second.isPipeline()) {
        const auto kernels = kernelFigures(first, second);
        figures.insert(figures.begin() + 1, kernels.begin(), kernels.end());
    }

    const auto earlier = numberOf(before.job.id);
    const auto later = numberOf(after.job.id);
    if (first.exitStatus != ExitStatus::Done || second.exitStatus != ExitStatus::Done) {
        const bool isFirst = first.exitStatus != ExitStatus::Done;
        verdict = fmt::format("job {} is not done ({}), so the times do not compare", isFirst ? earlier : later,
                              (isFirst ? first : second).status());
        return;
    }
    if (was.gpu == 0ns || is.gpu == 0ns) {
        verdict = fmt::format("job {} ran no kernel", was.gpu == 0ns ? earlier : later);
        return;
    }
    const double speed = toSeconds(was.gpu) / toSeconds(is.gpu);
    trend = std::abs(speed - 1) < noise ? Trend::Same : speed > 1 ? Trend::Faster : Trend::Slower;
    verdict = trend == Trend::Same ? fmt::format("job {} is as fast as job {}", later, earlier)
                                   : fmt::format("job {} is {:.2f} × {} than job {}", later, std::max(speed, 1 / speed),
                                                 speed > 1 ? "faster" : "slower", earlier);
    if (first.device != second.device)
        verdict += ", on another device";
}

} // namespace leash::history
