#include "core/jobs/file/Csv.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

#include <algorithm>

namespace leash {
namespace {

std::vector<std::string> cellsOf(std::string_view line, char separator)
{
    std::vector<std::string> cells(1);
    bool isQuoted = false;
    for (const char c : line) {
        if (c == '"')
            isQuoted = !isQuoted;
        else if (c == separator && !isQuoted)
            cells.emplace_back();
        else
            cells.back() += c;
    }
    for (auto& cell : cells)
        cell = std::string(trimmed(cell));
    while (!cells.empty() && cells.back().empty())
        cells.pop_back();
    return cells;
}

std::optional<Number> numberIn(std::string cell, char separator)
{
    // Spreadsheets that put semicolons between cells do so because the comma is their decimal mark.
    if (separator == ';')
        std::ranges::replace(cell, ',', '.');
    const auto word = lowercase(cell);
    return word == "true" ? 1 : word == "false" ? 0 : readNumber(word);
}

/// "x" and "x1" are headings, but "1O", "1.234,5", "$5" and "N/A" are numbers gone wrong.
bool isHeading(const std::string& cell)
{
    const auto holds = [&](auto isWanted) {
        return std::ranges::any_of(cell, [&](unsigned char c) { return c < 128 && isWanted(c); });
    };
    return !numberIn(cell, ',') && cell.find_first_of("0123456789+-.") != 0 && !cell.ends_with("N/A")
        && (holds(::isalpha) || !holds(::isdigit));
}

/// pandas and R number the rows in a first column that has no heading.
void checkHasNoIndex(const fs::path& path, const CsvTable& table, const std::vector<std::string>& headings)
{
    if (table.columns < 2 || headings.size() != table.columns || !headings.front().empty())
        return;
    throw badInput("{}: the first column has no heading, so it probably numbers the rows; save without it "
                   "(index=False), or give it a heading",
                   path.string());
}

/// Beside "2,5", "1.234" is more likely a thousand than a fraction.
class DecimalMark {
public:
    bool agreesWith(std::string_view cell)
    {
        const auto at = cell.find_first_of(".,");
        if (at != std::string_view::npos && m_mark == 0)
            m_mark = cell[at];
        return at == std::string_view::npos || m_mark == cell[at];
    }

private:
    char m_mark = 0;
};

struct SkippedRow {
    std::size_t line = 0;
    std::size_t cells = 0;
};

/// After the one row of headings, a row that is as wide as the data, such as "N/A" or a blank line in a single
/// column, stands for missing values. Dropping it would shift all the rest.
void checkNothingIsMissed(const fs::path& path, const std::vector<SkippedRow>& rows, std::size_t columns, bool isAtTop)
{
    for (const auto& [line, cells] : rows) {
        if (!isAtTop && std::max<std::size_t>(cells, 1) == columns)
            throw badInput("{}:{}: this row has no number; give it one, or remove it", path.string(), line);
        isAtTop &= cells != columns;
    }
}

} // namespace

CsvTable readCsv(const fs::path& path)
{
    const auto text = readTextFile(path);
    const auto lines = split(text, '\n');
    const auto lastRow = trimmed(text).substr(trimmed(text).rfind('\n') + 1);
    const auto mark = lastRow.find_first_of(";\t");
    const char separator = mark == std::string_view::npos ? ',' : lastRow[mark];

    CsvTable table{.mayHaveDecimalCommas = separator == ','};
    std::vector<SkippedRow> skipped;
    std::vector<std::string> headings;
    DecimalMark decimalMark;
    for (std::size_t line = 1; line <= lines.size(); ++line) {
        const auto cells = cellsOf(lines[line - 1], separator);
        if (lines[line - 1].starts_with("# "))
            continue;
        if (cells.empty() || (table.numbers.empty() && std::ranges::all_of(cells, isHeading))) {
            skipped.push_back({line, cells.size()});
            headings = cells.empty() ? headings : cells;
            continue;
        }
        checkNothingIsMissed(path, std::exchange(skipped, {}), cells.size(), table.numbers.empty());
        if (table.numbers.empty())
            table.columns = cells.size();
        if (cells.size() != table.columns) {
            const bool mayBeCommas = separator == ',' && cells.size() + table.columns == 3;
            throw badInput("{}:{}: this row has {} and the first has {}; make them equal{}", path.string(), line,
                           formatCount(cells.size(), "cell", "cells"), table.columns,
                           mayBeCommas ? ", or write decimal points for decimal commas" : "");
        }

        for (const auto& cell : cells) {
            const auto number = numberIn(cell, separator);
            if (!number)
                throw badInput("{}:{}: '{}' is not a number; write numbers as 1234.5, with commas between them",
                               path.string(), line, cell.substr(0, 80));
            if (!decimalMark.agreesWith(cell))
                throw badInput("{}:{}: '{}' has another decimal mark than the numbers before it; use one, and no "
                               "thousands separators",
                               path.string(), line, cell);
            table.numbers.push_back(*number);
        }
        table.lines.push_back(line);
        table.mayHaveDecimalCommas &=
            cells.size() == 2 && trimmed(lines[line - 1]).find_first_not_of("-0123456789,") == std::string_view::npos;
    }
    checkHasNoIndex(path, table, headings);
    return table;
}

void writeCsv(StagedFile& file, const Array& array)
{
    const auto columns = array.type().components.size();
    std::string block;
    for (std::uint64_t index = 0; index < array.numberCount(); ++index) {
        block += formatNumber(array.scalarAt(index), array.at(index));
        block += (index + 1) % columns == 0 ? '\n' : ',';
        if (block.size() > 1 << 20) {
            file.write(block);
            block.clear();
        }
    }
    file.write(block);
}

} // namespace leash
