#pragma once

#include "core/base/Files.h"
#include "core/cap/board/Seat.h"
#include "core/jobs/file/Expectation.h"
#include "core/jobs/results/Moments.h"
#include "core/jobs/results/NumberSummary.h"

#include <memory>

namespace leash {

/// A buffer or an image as a job left it. Copies share its contents, which are mapped and not read.
struct KeptBuffer {
    std::string name;
    DataType type;
    std::uint64_t count = 0;
    std::optional<std::uint64_t> width;       // of a row, if it is two-dimensional
    std::vector<NumberSummary> summaries;     // one for each component
    std::optional<Verification> verification; // with its `expect`
    std::optional<std::uint64_t> offset;      // of its contents in the file, unless they were too large to keep
    std::shared_ptr<const char> contents;
    std::vector<Moments> moments; // one for each component, or none from the first release

    NumberSummary summary() const;

    std::string_view elements(std::uint64_t first, std::uint64_t length) const
    {
        return {contents.get() + first * type.size, length * type.size};
    }

    /// The shortest text that reads back as the same number.
    std::string textAt(std::uint64_t element, std::size_t component) const;

    /// ".y" or ".s4" of a vector, "[2]" of a struct, and nothing of a scalar.
    std::string suffixOf(std::size_t component) const;
};

/// A job's file holds its buffers' contents, then an index, and last the index's offset.
namespace keptResults {

fs::path pathOf(JobId job);
std::string encodeIndex(const std::vector<KeptBuffer>& buffers, std::uint64_t offset);

/// Nothing, if they were never kept, have made way for later ones, or are damaged.
std::optional<std::vector<KeptBuffer>> load(JobId job);

} // namespace keptResults
} // namespace leash
