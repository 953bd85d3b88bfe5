#include "core/history/store/Diff.h"

#include "core/base/Error.h"
#include "core/base/Process.h"
#include "core/base/Text.h"

namespace leash::history {
namespace {

/// A last line without a break is no difference worth showing.
FileDescriptor fileOfLines(std::string_view text)
{
    return memoryFile(fmt::format("{}{}", text, text.empty() || text.ends_with('\n') ? "" : "\n"));
}

} // namespace

std::vector<std::string> differenceOf(std::string_view before, std::string_view after)
{
    const auto older = fileOfLines(before);
    const auto newer = fileOfLines(after);
    const auto diff =
        capture({.program = "/usr/bin/env",
                 .arguments = {"diff", "--text", "--strip-trailing-cr", "--unified=2", "/dev/fd/3", "/dev/fd/4"},
                 .descriptors = {{3, older.number()}, {4, newer.number()}}},
                "", 1min);
    if (!diff.ending || diff.ending->code.value_or(2) > 1)
        throw Error(ExitStatus::RunFailed, "diff could not compare the sources: {}", trimmed(diff.errors));

    std::vector<std::string> lines;
    for (const auto line : split(diff.output, '\n')) {
        if (line.starts_with("@@"))
            lines.push_back(
                fmt::format("@@ line {}", std::max(std::stoul(std::string(line.substr(line.find('+')))), 1UL)));
        else if (!lines.empty() && !line.empty())
            lines.emplace_back(line);
    }
    return lines;
}

} // namespace leash::history
