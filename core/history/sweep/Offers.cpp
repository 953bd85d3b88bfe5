#include "core/history/sweep/Offers.h"

#include "core/base/Text.h"
#include "core/history/store/Sources.h"
#include "core/jobs/file/Evaluator.h"
#include "core/kernel/model/BuildOptions.h"
#include "core/kernel/model/Geometry.h"
#include "core/kernel/model/LocalSize.h"

#include <cmath>

namespace leash::sweep {
namespace {

/// A few doublings around the value that the job has.
std::string valuesAround(Number value)
{
    if (!(value > 0 && value < 0x1p50L))
        return formatNumber(value);
    const bool canQuarter = value != std::floor(value) || std::fmod(value, 4) == 0;
    return formatNumber(canQuarter ? value / 4 : value) + ".." + formatNumber(4 * value);
}

/// One that cannot be worked out is offered as it is, since a sweep may be about to replace it.
std::string valuesFor(const Entry& entry, Evaluator evaluator)
try {
    const auto* amount = std::get_if<Amount>(&entry.value);
    return amount ? valuesAround(evaluator.number(*amount)) : entry.text;
} catch (const Error&) {
    return entry.text;
}

Offer macroOffer(std::string_view name, std::string_view value)
{
    const auto whole = parseNumber<std::uint32_t>(value);
    return {{Axis::Kind::Macro, std::string(name)}, whole ? valuesAround(*whole) : std::string(value)};
}

/// `#ifndef TILE` and `#define TILE 16`. An include guard has no value, and so is not among them.
std::vector<Offer> defaultsIn(std::string_view source)
{
    std::vector<Offer> offers;
    const auto tested = history::directivesIn(source, "ifndef");
    const auto nameIn = [](std::string_view operand) { return operand.substr(0, operand.find_first_of(" \t")); };
    for (auto definition : history::directivesIn(source, "define")) {
        definition = definition.substr(0, std::min(definition.find("//"), definition.find("/*")));
        const auto name = nameIn(definition);
        const auto value = trimmed(definition.substr(name.size()));
        if (!value.empty() && std::ranges::count(tested, name, nameIn) > 0)
            offers.push_back(macroOffer(name, value));
    }
    return offers;
}

/// The usual shapes of a group, each shrunk until it divides the range and the device takes it.
std::string localSizesFor(const std::vector<std::uint64_t>& global, const DeviceInfo& device)
{
    const std::array<std::vector<Size3>, 3> usual{
        {{{16, 1, 1}, {32, 1, 1}, {64, 1, 1}, {128, 1, 1}, {256, 1, 1}, {512, 1, 1}, {1024, 1, 1}},
         {{8, 4, 1}, {8, 8, 1}, {16, 4, 1}, {16, 8, 1}, {16, 16, 1}, {32, 8, 1}, {64, 4, 1}},
         {{4, 4, 4}, {8, 4, 2}, {8, 4, 4}, {8, 8, 4}, {16, 4, 4}, {32, 4, 2}}}};
    if (global.empty() || global.size() > usual.size())
        return "";
    std::vector<std::string> sizes;
    for (auto local : usual.at(global.size() - 1)) {
        for (std::size_t d = 0; d < global.size(); ++d)
            local.at(d) = largestDivisor(global[d], std::min(local.at(d), device.largestGroupSides.at(d)));
        const auto text = fmt::format("{}", fmt::join(local.begin(), local.begin() + std::ssize(global), "x"));
        if (volumeOf(local) <= device.largestGroup && std::ranges::count(sizes, text) == 0)
            sizes.push_back(text);
    }
    return fmt::format("{}", fmt::join(sizes, ", "));
}

} // namespace

std::vector<Offer> offersFor(const JobRequest& request, const DeviceInfo& device)
{
    const auto job = JobFile::load(request.file, request.overrides);
    std::vector<Offer> offers;
    const auto add = [&](const Offer& offer) {
        if (std::ranges::count(offers, offer.axis, &Offer::axis) == 0)
            offers.push_back(offer);
    };
    for (const auto& entry : job.entries) {
        if (!std::holds_alternative<TableEntry>(entry.value))
            add({{Axis::Kind::Argument, entry.name}, valuesFor(entry, Evaluator(job, device.speed()))});
    }
    for (const auto& [name, value, undefines] : BuildOptions(job.options).definitions) {
        if (!undefines)
            add(macroOffer(name, value));
    }
    for (const auto& source : history::sourcesOf(request))
        std::ranges::for_each(defaultsIn(source.text.value_or("")), add);
    if (!job.isPipeline) {
        Evaluator evaluator(job, device.speed());
        std::vector<std::uint64_t> global;
        const auto range = job.steps.front().global.value_or(Amounts{});
        for (const auto& extent : range.value)
            global.push_back(evaluator.whole(extent));
        add({{}, localSizesFor(global, device)});
    }
    return offers;
}

} // namespace leash::sweep
