#include "core/jobs/file/CsvLayout.h"

#include "core/base/Text.h"

#include <algorithm>
#include <utility>

namespace leash {

CsvRow::CsvRow(std::string_view text, std::size_t number, char separator)
    : line(number)
    , cells(1)
{
    bool isInQuotes = false;
    for (const char c : text) {
        if (c == '"') {
            isInQuotes = !isInQuotes;
            cells.back().isQuoted = true;
        } else if (c == separator && !isInQuotes) {
            cells.emplace_back();
        } else {
            cells.back().text += c;
        }
    }
    for (auto& cell : cells)
        cell.text = std::string(trimmed(cell.text));
    width = cells.size();
    // pandas writes "" for a missing value that has a row to itself.
    while (!cells.empty() && cells.back().text.empty() && !(width == 1 && cells.back().isQuoted))
        cells.pop_back();
}

bool CsvRow::isMissing(const Cell& cell)
{
    static constexpr std::array words{"",     "na",  "n/a", "n.a.", "n.a",     "<na>", "nat", "#na",  "#n/a n/a",
                                      "#n/a", "#nv", "nil", "null", "(null)",  "none", "\\n", "?",    "missing",
                                      "–",    "—",   ".",   "-",    "(blank)", "--",   "n/d", "#n/d", "undefined"};
    const auto word = lowercase(cell.text);
    const bool isSpreadsheetError = word.starts_with("err:")
        || ((word.starts_with('#') || word.starts_with("na_")) && word.size() > 3
            && (word.ends_with('!') || word.ends_with('?') || word.ends_with('_') || word.ends_with('#')));
    // "Na" is sodium.
    return isSpreadsheetError || (std::ranges::count(words, word) > 0 && cell.text != "Na");
}

Error CsvLayout::missingValue(std::size_t line, const std::string& cell) const
{
    const bool mayBeHeading = cell.empty() && !m_headings && m_rows == 1;
    return badInput("{}:{}: '{}' is not a number but a missing value; give it a number, or remove its row{}", m_file,
                    line, cell,
                    mayBeHeading ? ". If pandas wrote this as a heading, save with index=False, header=False" : "");
}

void CsvLayout::addBlankOrHeading(const CsvRow& row)
{
    m_skipped.push_back(row);
}

/// Above the numbers there can be titles and one row of headings. Any other row that is as wide as the data stands
/// for missing values, and dropping it would shift all the rest.
void CsvLayout::settleSkippedRows(const CsvRow& next)
{
    const auto columns = next.cells.size();
    bool mayBeHeadings = !m_first;
    for (const auto& row : std::exchange(m_skipped, {})) {
        const bool isAsWide = std::max<std::size_t>(row.cells.size(), 1) == columns;
        const bool isMissing = !row.cells.empty() && std::ranges::all_of(row.cells, CsvRow::isMissing);
        if (isMissing && row.width >= columns)
            throw missingValue(row.line, row.cells.front().text);
        if (isAsWide && !mayBeHeadings)
            throw badInput("{}:{}: this row has no number; give it one, or remove it", m_file, row.line);
        if (!row.cells.empty()) {
            mayBeHeadings &= !isAsWide;
            m_headings = row;
            m_emptyLine.reset();
        } else if (row.width >= columns && !m_emptyLine) {
            m_emptyLine = row.line;
        }
    }
}

void CsvLayout::addNumbers(const CsvRow& row)
{
    settleSkippedRows(row);
    if (!m_first && m_headings && row.cells.size() > 1 && m_headings->cells.size() == row.cells.size()) {
        // pandas and R number the rows in such a column, and pandas names it when it reads that back.
        if (const auto& first = m_headings->cells.front().text; first.empty() || first == "Unnamed: 0")
            throw badInput("{}: the first column has no heading, so it probably numbers the rows; save without it "
                           "(index=False, row.names=FALSE), or give it a heading",
                           m_file);
    }

    if (!m_first && m_headings && m_headings->cells.size() > row.cells.size() && m_headings->cells.size() <= row.width)
        throw badInput("{}:{}: the last value is missing here; give it a number, or remove its column", m_file,
                       row.line);

    const auto& name = row.cells.front();
    const auto number = parseNumber<std::size_t>(name.text);
    m_firstColumnCounts &= number == m_rows + ((m_first ? m_first->cells.front() : name).text == "1");
    m_onlyFirstColumnIsQuoted &=
        name.isQuoted && number && std::ranges::count(row.cells, true, &CsvRow::Cell::isQuoted) == 1;
    if (m_rows++ == 0) {
        m_first = row;
        return;
    }
    for (const auto& [text, isQuoted] : row.cells) {
        m_laterRowsHaveQuotes |= isQuoted;
        m_laterRowsHaveOnlyFractions &= text.find_first_of(".,e") != std::string::npos;
        m_laterRowsHavePointZero |= text.ends_with(".0");
    }
}

/// R quotes the names of rows, and its write.table gives their column no heading at all.
bool CsvLayout::mayHaveRowNames() const
{
    if (!m_first || m_first->cells.size() < 2)
        return false;
    if (!m_headings || m_headings->width + 1 != m_first->width || m_headings->line + 1 != m_first->line)
        return m_onlyFirstColumnIsQuoted && !m_headings;
    const bool readsAsTitle = m_headings->width == 1 && m_headings->cells.front().text.find(' ') != std::string::npos;
    return !readsAsTitle || m_firstColumnCounts || m_onlyFirstColumnIsQuoted;
}

/// pandas heads columns that have no names with 0, 1, 2 and so on. That shows if the data is written otherwise.
bool CsvLayout::mayHaveNumberedColumns() const
{
    if (!m_first || m_headings || m_rows < 2)
        return false;
    const auto& cells = m_first->cells;
    bool counts = true;
    for (std::size_t i = 0; i < cells.size(); ++i)
        counts &= cells[i].text == std::to_string(i);
    const auto isQuotedName = [](const CsvRow::Cell& cell) { return cell.isQuoted && parseNumber<int>(cell.text); };
    return (counts && (m_laterRowsHavePointZero || (m_laterRowsHaveOnlyFractions && cells.size() > 1)))
        || (std::ranges::all_of(cells, isQuotedName) && !m_laterRowsHaveQuotes);
}

/// "about 1.5" may be a value with a remark, where "Series 1" is a heading.
bool CsvLayout::mayHaveValuesForHeadings() const
{
    const auto endsInFraction = [](const CsvRow::Cell& cell) {
        const auto last = cell.text.substr(cell.text.rfind(' ') + 1);
        return last.find('.') != std::string::npos && parseNumber<double>(last);
    };
    return m_first && m_headings && m_headings->cells.size() == m_first->cells.size()
        && std::ranges::all_of(m_headings->cells, endsInFraction);
}

std::optional<std::string> CsvLayout::doubt() const
{
    if (m_emptyLine)
        return fmt::format("{}:{}: this row is empty, and may stand for missing values; fill it in or remove it",
                           m_file, *m_emptyLine);
    if (mayHaveRowNames())
        return fmt::format("{}: the first column has no heading, so it probably numbers the rows; save without it "
                           "(index=False, row.names=FALSE) or give it a heading",
                           m_file);
    if (mayHaveNumberedColumns())
        return fmt::format("{}:{}: this row probably numbers the columns; save without it (header=False, "
                           "col.names=FALSE) or give the columns names",
                           m_file, m_first.value().line);
    if (mayHaveValuesForHeadings())
        return fmt::format("{}:{}: this row could be headings or values; leave only the numbers in it, or only words",
                           m_file, m_headings.value().line);
    return std::nullopt;
}

} // namespace leash
