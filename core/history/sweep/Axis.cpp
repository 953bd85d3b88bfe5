#include "core/history/sweep/Axis.h"

#include "core/base/Text.h"
#include "core/history/store/Sources.h"
#include "core/kernel/model/BuildOptions.h"

namespace leash::sweep {
namespace {

/// "8x8" as --local takes it.
std::string sizesIn(std::string value)
{
    const auto sizes = split(value, 'x');
    if (std::ranges::all_of(sizes, [](std::string_view size) { return parseNumber<unsigned>(size) > 0U; }))
        std::ranges::replace(value, 'x', ',');
    return value;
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
            offers.push_back({{Axis::Kind::Macro, std::string(name)}, std::string(value)});
    }
    return offers;
}

} // namespace

std::string Axis::label() const
{
    return kind == Kind::Argument ? name : kind == Kind::Macro ? "-D " + name : "local size";
}

void Axis::set(Overrides& overrides, const std::string& value) const
{
    if (kind == Kind::LocalSize)
        overrides.local = sizesIn(value);
    else
        (kind == Kind::Macro ? overrides.defines : overrides.settings).push_back(name + '=' + value);
}

std::vector<Offer> offersFor(const JobRequest& request)
{
    const auto job = JobFile::load(request.file, request.overrides);
    std::vector<Offer> offers;
    const auto add = [&](const Offer& offer) {
        if (std::ranges::count(offers, offer.axis, &Offer::axis) == 0)
            offers.push_back(offer);
    };
    for (const auto& entry : job.entries) {
        if (!std::holds_alternative<TableEntry>(entry.value))
            add({{Axis::Kind::Argument, entry.name}, entry.text});
    }
    for (const auto& [name, value, undefines] : BuildOptions(job.options).definitions) {
        if (!undefines)
            add({{Axis::Kind::Macro, name}, value});
    }
    for (const auto& source : history::sourcesOf(request))
        std::ranges::for_each(defaultsIn(source.text.value_or("")), add);
    if (const auto& local = job.steps.front().local; !job.isPipeline)
        add({{}, local ? textOf(*local) : ""});
    return offers;
}

} // namespace leash::sweep
