#include "app/cli/Terminal.h"

#include "core/kernel/findings/EarlyFindings.h"

#include <cmath>
#include <unistd.h>

namespace leash::cli {
namespace {

std::size_t widthOf(std::string_view text)
{
    return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

std::string barOf(double progress)
{
    constexpr int cells = 24;
    std::string bar;
    for (int cell = 0; cell < cells; ++cell)
        bar += cell + 0.5 < progress * cells ? "█" : "░";
    return bar;
}

} // namespace

std::string tableOf(const std::vector<Row>& rows)
{
    std::vector<std::size_t> widths(rows.at(0).size());
    for (const auto& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], widthOf(row[column]));
    }
    std::string text;
    for (const auto& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column)
            text += printable(row[column]) + std::string(widths[column] - widthOf(row[column]) + 2, ' ');
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n';
    }
    return text;
}

std::string printable(std::string_view text)
{
    std::string result(text);
    std::ranges::replace_if(result, [](unsigned char c) { return std::iscntrl(c) && c != '\n' && c != '\t'; }, '?');
    return result;
}

std::string progressText(const JobView& job)
{
    if (job.stage != Stage::Running || job.status.phase != Phase::Dispatching || !job.record.request.program.empty())
        return "";
    const auto& left = job.status.timeLeft;
    return fmt::format("{:.0f} %{}", std::floor(job.progress() * 100),
                       left && !job.isPaused ? fmt::format(", {} left", formatTimeLeft(*left)) : "");
}

void ProgressLine::forecast(const JobView& job)
{
    // The first dispatches are small ones, and say little.
    constexpr Duration settling = 500ms;
    constexpr Duration worthSaying = 3s;
    const auto& left = job.status.timeLeft;
    if (!left || job.isPaused)
        return;
    m_firstPrediction = m_firstPrediction.value_or(Clock::now());
    if (Clock::now() - *m_firstPrediction < settling || *left < worthSaying)
        return;

    const auto name = printable(job.record.request.name());
    if (!std::exchange(m_hasForecast, true)) {
        clear();
        for (const auto& finding : earlyFindings::of(numberOf(job.id())))
            fmt::print(stderr, "{}\n", printable(finding.text()));
        fmt::print(stderr, "{}: predicted to take another {}\n", name, formatTimeLeft(*left));
    }
    if (*left >= 1h && !std::exchange(m_hasWarned, true)) {
        clear();
        fmt::print(stderr,
                   "{}: warning: this will take hours, about {} at this rate; if that is not meant, cancel it and "
                   "check its sizes and loop bounds\n",
                   name, formatTimeLeft(*left));
    }
}

void ProgressLine::show(const JobView& job)
{
    forecast(job);
    if (const auto retry = job.status.reason.str();
        job.status.phase == Phase::Building && !retry.empty() && retry != m_retry) {
        clear();
        fmt::print(stderr, "{}: {}\n", printable(job.record.request.name()), printable(m_retry = retry));
    }
    const bool isTerminal = isatty(STDERR_FILENO);
    const auto now = Clock::now();
    if (job.activity() == m_activity && now - m_shown < (isTerminal ? 100ms : 5s) && (m_isDrawn || !isTerminal))
        return;
    m_activity = job.activity();
    m_shown = now;

    const auto name = printable(job.record.request.name());
    if (!isTerminal) {
        if (m_activity != "preparing" && m_activity != "finishing")
            fmt::print(stderr, "{}: {}{}{}\n", name, m_activity, job.progress() > 0 ? ", " : "",
                       job.progress() > 0 ? progressText(job) : "");
        return;
    }
    // Wrapping is off while the line is drawn, since a wrapped line cannot be redrawn.
    fmt::print(stderr, "\r\033[?7l{}  {}  {}  {}\033[K\033[?7h", name, barOf(job.progress()), m_activity,
               progressText(job));
    m_isDrawn = true;
}

void ProgressLine::clear()
{
    if (std::exchange(m_isDrawn, false))
        fmt::print(stderr, "\r\033[K");
}

void printOutcome(const JobRecord& record, std::FILE* summary)
{
    const auto& report = record.report.value();
    if (const auto lines = summaryOf(report); !lines.empty()) {
        fmt::print(summary, "{}\n",
                   printable(fmt::format("{}: {} in {}\n  {}", record.request.name(), report.status(),
                                         formatDuration(report.wall), fmt::join(lines, "\n  "))));
        std::fflush(summary);
    }
    if (report.message)
        fmt::print(stderr, "gpuleash: {}\n", printable(*report.message));
}

} // namespace leash::cli
