#include "core/history/store/Diff.h"

#include "core/base/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace leash::history {
namespace {

using Lines = std::span<const std::string_view>;

constexpr std::size_t contextLines = 2;

/// Beyond this, a stretch is shown as replaced whole.
constexpr std::size_t mostCells = 16 << 20;

std::vector<std::string_view> linesIn(std::string_view text)
{
    auto lines = split(text, '\n');
    if (lines.back().empty())
        lines.pop_back();
    for (auto& line : lines)
        line.remove_suffix(line.ends_with('\r') ? 1 : 0);
    return lines;
}

/// A sign for each line, by the longest common subsequence.
std::string signsOf(Lines before, Lines after)
{
    const auto width = after.size() + 1;
    if ((before.size() + 1) * width > mostCells)
        return std::string(before.size(), '-') + std::string(after.size(), '+');
    std::vector<std::uint16_t> common((before.size() + 1) * width);
    for (auto i = before.size(); i-- > 0;) {
        for (auto j = after.size(); j-- > 0;) {
            common[i * width + j] = before[i] == after[j]
                ? common[(i + 1) * width + j + 1] + 1
                : std::max(common[(i + 1) * width + j], common[i * width + j + 1]);
        }
    }
    std::string signs;
    for (std::size_t i = 0, j = 0; i < before.size() || j < after.size();) {
        if (i < before.size() && j < after.size() && before[i] == after[j])
            signs += ' ';
        else if (j == after.size() || (i < before.size() && common[(i + 1) * width + j] >= common[i * width + j + 1]))
            signs += '-';
        else
            signs += '+';
        i += signs.back() != '+';
        j += signs.back() != '-';
    }
    return signs;
}

} // namespace

std::vector<std::string> differenceOf(std::string_view beforeText, std::string_view afterText)
{
    const auto before = linesIn(beforeText);
    const auto after = linesIn(afterText);
    const auto [beforeFirst, afterFirst] = std::ranges::mismatch(before, after);
    const auto [beforeLast, afterLast] = std::mismatch(before.rbegin(), std::reverse_iterator(beforeFirst),
                                                       after.rbegin(), std::reverse_iterator(afterFirst));
    const auto signs = std::string(beforeFirst - before.begin(), ' ')
        + signsOf({beforeFirst, beforeLast.base()}, {afterFirst, afterLast.base()})
        + std::string(beforeLast - before.rbegin(), ' ');

    std::vector<std::string> lines;
    bool wasShown = false;
    for (std::size_t k = 0, i = 0, j = 0; k < signs.size(); ++k) {
        const auto from = k - std::min(k, contextLines);
        const bool isShown = std::string_view(signs).substr(from, k - from + contextLines + 1).find_first_not_of(' ')
            != std::string::npos;
        if (isShown && !wasShown)
            lines.push_back(fmt::format("@@ line {}", j + 1));
        if (isShown)
            lines.push_back(fmt::format("{}{}", signs[k], signs[k] == '+' ? after[j] : before[i]));
        wasShown = isShown;
        i += signs[k] != '+';
        j += signs[k] != '-';
    }
    return lines;
}

} // namespace leash::history
