#include "core/jobs/check/OclgrindLog.h"

#include "core/base/Text.h"
#include "core/jobs/check/Simulation.h"

namespace leash {
namespace {

/// What lies between the first `opening` and the next `closing`.
std::optional<std::string_view> between(std::string_view text, std::string_view opening, std::string_view closing)
{
    const auto start = text.find(opening);
    if (start == std::string_view::npos)
        return std::nullopt;
    text.remove_prefix(start + opening.size());
    return text.substr(0, text.find(closing));
}

Size3 tripleOf(std::string_view text)
{
    Size3 triple{};
    const auto numbers = split(text, ',');
    for (std::size_t d = 0; d < std::min(numbers.size(), triple.size()); ++d)
        triple.at(d) = parseNumber<std::uint64_t>(numbers[d]).value_or(0);
    return triple;
}

} // namespace

OclgrindLog::OclgrindLog(std::string_view text)
{
    for (const auto line : split(text, '\n')) {
        if (line.starts_with(Simulation::stepMark)) {
            lastStep = parseNumber<std::size_t>(line.substr(Simulation::stepMark.size())).value_or(0);
        } else if (line == Simulation::launchMark) {
            hasLaunched = true;
        } else if (!line.empty() && !line.starts_with('\t')) {
            complaints.push_back({lastStep, std::string(line)});
            isCutShort |= line.find("suppressing further errors") != std::string_view::npos;
        } else if (complaints.empty()) {
            continue;
        } else if (line.starts_with("\tAt line ")) {
            const auto file = between(line, ") of ", "\n").value_or(":");
            complaints.back().lines.push_back({std::string(file.substr(0, file.size() - 1)),
                                               parseNumber<unsigned>(between(line, "line ", " ").value()).value_or(0)});
        } else if (line.find("!dbg") != std::string_view::npos) {
            complaints.back().instruction = line;
        } else if (const auto local = between(line, " Local(", ")")) {
            complaints.back().parties.push_back(
                {tripleOf(*local), tripleOf(between(line, " Group(", ")").value_or(""))[0]});
        } else if (const auto group = between(line, "Work-group: (", ")")) {
            complaints.back().parties.push_back({.group = tripleOf(*group)[0]});
        }
    }
}

} // namespace leash
