#include "core/history/sweep/Point.h"

namespace leash::sweep {

std::string Run::reason() const
{
    if (!report || !report->message)
        return "";
    const auto error = std::ranges::find_if(report->findings, &Finding::isError);
    const bool isThatError =
        error != report->findings.end() && report->message->find(error->remark.text) != std::string::npos;
    const auto text = isThatError ? error->text() : *report->message;
    return text.substr(0, text.find('\n'));
}

const Run& Point::typical() const
{
    if (hasFailed())
        return *std::ranges::find_if(runs, &Run::hasFailed);
    const auto times = gpuTimes();
    if (times.empty())
        return runs.front();
    return *std::ranges::find_if(
        runs, [&](const Run& run) { return run.isDone() && run.times().gpu == times[(times.size() - 1) / 2]; });
}

std::vector<Duration> Point::gpuTimes() const
{
    std::vector<Duration> times;
    for (const auto& run : runs) {
        if (run.isDone())
            times.push_back(run.times().gpu);
    }
    std::ranges::sort(times);
    return times;
}

std::string Point::spread() const
{
    const auto times = gpuTimes();
    if (times.size() < 2)
        return "";
    const double percent = 50 * toSeconds(times.back() - times.front()) / toSeconds(std::max(gpuTime(), 1ns));
    return fmt::format("± {:.{}f} %", percent, percent < 9.95 ? 1 : 0);
}

} // namespace leash::sweep
