#include "core/jobs/file/Csv.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/jobs/file/CsvLayout.h"

#include <algorithm>

namespace leash {
namespace {

std::optional<Number> numberIn(std::string cell, char separator)
{
    // Spreadsheets that put semicolons between cells do so because the comma is their decimal mark.
    if (separator == ';')
        std::ranges::replace(cell, ',', '.');
    const auto word = lowercase(cell);
    return word == "true" ? 1 : word == "false" ? 0 : readNumber(word);
}

/// "x" and "x1" are words, but "1O", "1.234,5" and "$5" are numbers gone wrong.
bool isWord(const CsvRow::Cell& cell)
{
    const auto holds = [&](auto isWanted) {
        return std::ranges::any_of(cell.text, [&](unsigned char c) { return c < 128 && isWanted(c); });
    };
    const auto startsWithIt = [&](std::string_view digit) { return cell.text.starts_with(digit); };
    const bool hasWideDigit = std::ranges::any_of(split("０ １ ２ ３ ４ ５ ６ ７ ８ ９ － ＋", ' '), startsWithIt);
    return !numberIn(cell.text, ',') && !hasWideDigit && cell.text.find_first_of("0123456789+-.") != 0
        && (holds(::isalpha) || !holds(::isdigit));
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

} // namespace

CsvTable readCsv(const fs::path& path)
{
    const auto text = readTextFile(path);
    const auto lines = split(text, '\n');
    const auto lastRow = trimmed(text).substr(trimmed(text).rfind('\n') + 1);
    const auto mark = lastRow.find_first_of(";\t");
    // Excel's convention.
    const auto firstLine = lines.front().substr(0, lines.front().find('\r'));
    const bool namesSeparator = firstLine.starts_with("sep=") && firstLine.size() == 5;
    const char separator = namesSeparator ? firstLine.back() : mark == std::string_view::npos ? ',' : lastRow[mark];

    CsvTable table{.mayHaveDecimalCommas = separator == ',' && !namesSeparator};
    CsvLayout layout(path.string());
    DecimalMark decimalMark;
    for (std::size_t line = namesSeparator ? 2 : 1; line <= lines.size(); ++line) {
        if (lines[line - 1].starts_with("# "))
            continue;
        const CsvRow row(lines[line - 1], line, separator);
        const auto& cells = row.cells;
        if (cells.empty() || (table.numbers.empty() && std::ranges::all_of(cells, isWord))) {
            layout.addBlankOrHeading(row);
            continue;
        }
        layout.addNumbers(row);
        if (table.numbers.empty())
            table.columns = cells.size();
        if (cells.size() != table.columns) {
            const bool mayBeCommas = separator == ',' && cells.size() + table.columns == 3;
            throw badInput("{}:{}: this row has {} and the first has {}; make them equal{}", path.string(), line,
                           formatCount(cells.size(), "cell", "cells"), table.columns,
                           mayBeCommas ? ", or write decimal points for decimal commas" : "");
        }

        for (const auto& [cell, isQuoted] : cells) {
            const auto number = numberIn(cell, separator);
            if (!number && CsvRow::isMissing({cell}))
                throw layout.missingValue(line, cell);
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
    table.doubt = layout.doubt();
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
