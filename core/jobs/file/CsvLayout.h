#pragma once

#include "core/base/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace leash {

/// One line of a CSV file.
struct CsvRow {
    struct Cell {
        std::string text;
        bool isQuoted = false;
    };

    CsvRow(std::string_view text, std::size_t number, char separator);

    /// "NA", "#DIV/0!" and the other ways in which programs write that a cell has no value.
    static bool isMissing(const Cell& cell);

    std::size_t line = 0;
    std::vector<Cell> cells; // without the empty ones at its end
    std::size_t width = 0;   // with them
};

/// Is shown a file's rows in order, and notices where taking just their numbers may not give the table that was saved.
class CsvLayout {
public:
    explicit CsvLayout(std::string file)
        : m_file(std::move(file))
    {
    }

    /// These throw if the numbers would surely be misread.
    void addBlankOrHeading(const CsvRow& row);
    void addNumbers(const CsvRow& row);

    Error missingValue(std::size_t line, const std::string& cell) const;

    /// After the last row: why they may be, and what to do about that.
    std::optional<std::string> doubt() const;

private:
    void settleSkippedRows(const CsvRow& next);
    bool mayHaveRowNames() const;
    bool mayHaveNumberedColumns() const;
    bool mayHaveValuesForHeadings() const;

    std::string m_file;
    std::vector<CsvRow> m_skipped; // since the last numbers
    std::optional<CsvRow> m_headings;
    std::optional<CsvRow> m_first;
    std::optional<std::size_t> m_emptyLine; // that may stand for missing values
    std::size_t m_rows = 0;

    bool m_firstColumnCounts = true;
    bool m_onlyFirstColumnIsQuoted = true; // and has no fractions
    bool m_laterRowsHaveQuotes = false;
    bool m_laterRowsHaveOnlyFractions = true;
    bool m_laterRowsHavePointZero = false;
};

} // namespace leash
