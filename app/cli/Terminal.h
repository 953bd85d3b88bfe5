#pragma once

#include "core/jobs/queue/Jobs.h"

namespace leash::cli {

using Row = std::vector<std::string>;

/// Columns padded to their widest cell. The first row is the heading.
std::string tableOf(const std::vector<Row>& rows);

/// With control characters replaced, so that a file's name cannot drive the terminal.
std::string printable(std::string_view text);

/// Has the C library read text as UTF-8, which is what we print whatever the locale.
void useUtf8();

/// In a terminal's cells, of which some characters take two.
int widthOf(std::string_view text);

/// Printable, on one line, and padded or cut short to exactly `width` cells.
std::string fitted(std::string_view text, int width);

/// Of standard output; 80 if it does not say.
int terminalColumns();

/// "71 %  12 s left".
std::string progressText(const JobView& job);

/// A job's progress on standard error: one line that is redrawn on a terminal, and now and then a new one elsewhere.
/// A job that will take a while also gets its predicted time, and its warnings so far.
class ProgressLine {
public:
    void show(const JobView& job);
    void clear();

private:
    void forecast(const JobView& job);

    bool m_isDrawn = false;
    Instant m_shown;
    std::string m_activity;
    std::string m_retry; // the last that was announced
    std::optional<Instant> m_firstPrediction;
    bool m_hasForecast = false;
    bool m_hasWarned = false;
};

/// How a job ended: its summary on standard output, and what went wrong on standard error.
void printOutcome(const JobRecord& record, std::FILE* summary = stdout);

} // namespace leash::cli
