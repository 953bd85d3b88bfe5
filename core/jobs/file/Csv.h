#pragma once

#include "core/base/Files.h"
#include "core/jobs/file/Array.h"

namespace leash {

struct CsvTable {
    std::vector<Number> numbers;    // row by row
    std::vector<std::size_t> lines; // of each row in the file
    std::size_t columns = 0;
    bool mayHaveDecimalCommas = false; // every row is like "1,5"
    std::optional<std::string> doubt;  // why these may not be the numbers that were meant, and what to do
};

/// Takes commas, semicolons or tabs between cells, and a title and a row of headings before the first numbers.
CsvTable readCsv(const fs::path& path);

/// One row for each element.
void writeCsv(StagedFile& file, const Array& array);

} // namespace leash
