#include "app/cli/Terminal.h"

#include "core/kernel/findings/EarlyFindings.h"

#include <clocale>
#include <cmath>
#include <cwchar>
#include <sys/ioctl.h>
#include <unistd.h>

namespace leash::cli {
namespace {

/// Takes the first character off `text`, and gives its width. One that cannot be shown becomes a question mark.
std::pair<std::string_view, int> takeCharacter(std::string_view& text)
{
    useUtf8();
    std::mbstate_t state{};
    wchar_t character = 0;
    const auto length = std::mbrtowc(&character, text.data(), text.size(), &state);
    const bool isValid = length > 0 && length <= text.size();
    const auto bytes = text.substr(0, isValid ? length : 1);
    text.remove_prefix(bytes.size());
    const int width = isValid ? wcwidth(character) : -1;
    return width < 0 ? std::pair<std::string_view, int>("?", 1) : std::pair(bytes, width);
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

void useUtf8()
{
    [[maybe_unused]] static const char* const locale = std::setlocale(LC_CTYPE, "C.UTF-8");
}

int widthOf(std::string_view text)
{
    int width = 0;
    while (!text.empty())
        width += takeCharacter(text).second;
    return width;
}

std::string fitted(std::string_view text, int width)
{
    const bool isCut = width > 0 && widthOf(text) > width;
    int room = std::max(width - (isCut ? 1 : 0), 0);
    std::string result;
    while (!text.empty()) {
        const auto [character, cells] = takeCharacter(text);
        if (cells > room)
            break;
        result += character;
        room -= cells;
    }
    return result + (isCut ? "…" : "") + std::string(room, ' ');
}

int terminalColumns()
{
    winsize size{};
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string tableOf(const std::vector<Row>& rows)
{
    std::vector<int> widths(rows.at(0).size());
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
