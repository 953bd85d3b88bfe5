#include "core/history/store/OutputComparison.h"

#include "core/base/Text.h"
#include "core/jobs/results/KeptResults.h"

#include <cmath>

namespace leash::history {
namespace {

std::optional<KeptBuffer> keptBufferOf(const Recording& recording, const std::string& name)
{
    for (const auto& buffer : keptResults::load(recording.job.id).value_or(std::vector<KeptBuffer>{})) {
        if (buffer.name == name && buffer.contents)
            return buffer;
    }
    return std::nullopt;
}

/// What follows the name of a buffer whose digests differ.
std::string extentOfDifference(const std::optional<KeptBuffer>& before, const std::optional<KeptBuffer>& after)
{
    if (!before || !after)
        return "";
    if (before->type.name != after->type.name || before->type.size != after->type.size
        || before->count != after->count) {
        return fmt::format(", which was {} {} and is {} {}", formatCount(before->count), before->type.name,
                           formatCount(after->count), after->type.name);
    }
    std::uint64_t different = 0;
    Number furthest = 0;
    for (std::uint64_t element = 0; element < before->count; ++element) {
        const auto first = before->elements(element, 1);
        const auto second = after->elements(element, 1);
        if (first == second)
            continue;
        for (const auto& [scalar, offset] : before->type.components) {
            const auto was = loadNumber(scalar, &first[offset]);
            const auto is = loadNumber(scalar, &second[offset]);
            if (was == is || (std::isnan(was) && std::isnan(is)))
                continue;
            ++different;
            furthest = std::isnan(was - is) ? INFINITY : std::max(furthest, std::abs(was - is));
        }
    }
    if (different == 0)
        return ", though only in the signs of zeroes or the bits of NaNs";
    return fmt::format(" in {} of {}{}", formatCount(different),
                       formatCount(before->count * before->type.components.size(), "number", "numbers"),
                       std::isfinite(furthest) ? fmt::format(", by at most {:.3g}", static_cast<double>(furthest))
                                               : ", of which some are not finite");
}

} // namespace

OutputComparison::OutputComparison(const Recording& before, const Recording& after)
{
    for (const auto* job : {&before.job, &after.job}) {
        if (!job->report.value().outputs) {
            verdict = fmt::format("the outputs of job {} are not known", numberOf(job->id));
            return;
        }
    }
    const auto& was = *before.job.report->outputs;
    const auto& is = *after.job.report->outputs;
    auto both = was;
    both.insert(is.begin(), is.end());

    std::vector<std::string> same;
    std::vector<std::string> different;
    std::vector<std::string> skipped;
    for (const auto& [name, digest] : both) {
        if (!was.contains(name) || !is.contains(name))
            skipped.push_back(
                fmt::format("only job {} writes {}", numberOf((was.contains(name) ? before : after).job.id), name));
        else if (!was.at(name) || !is.at(name))
            skipped.push_back(name + " was too large to compare");
        else if (was.at(name) == is.at(name))
            same.push_back(name);
        else
            different.push_back(name + extentOfDifference(keptBufferOf(before, name), keptBufferOf(after, name)));
    }
    if (!before.output.empty() || !after.output.empty())
        (before.output == after.output ? same : different).emplace_back("the printed text");

    outcome = !different.empty()           ? Outcome::Differ
        : same.empty() || !skipped.empty() ? Outcome::Unknown
                                           : Outcome::Match;
    std::vector<std::string> parts;
    if (!different.empty())
        parts.push_back(fmt::format("outputs differ: {}", fmt::join(different, "; ")));
    if (!same.empty())
        parts.push_back(fmt::format("{}: {}", outcome == Outcome::Match ? "outputs match, bit for bit" : "the same",
                                    fmt::join(same, ", ")));
    parts.insert(parts.end(), skipped.begin(), skipped.end());
    verdict = parts.empty() ? "neither job has an output" : fmt::format("{}", fmt::join(parts, "; "));
}

} // namespace leash::history
