#include "core/jobs/check/OclgrindFindings.h"

#include "core/base/Text.h"

namespace leash {
namespace {

std::string nameOfParty(const OclgrindMessage& message, std::size_t party, const Simulation& simulation,
                        const Geometry& geometry)
{
    const auto [local, group] = party < message.parties.size() ? message.parties[party] : OclgrindMessage::Party{};
    const auto corner = simulation.groupsOf(geometry).at(group);
    std::vector<std::uint64_t> ids;
    for (unsigned d = 0; d < geometry.dimensions; ++d)
        ids.push_back(geometry.offset.at(d) + corner.at(d) * geometry.local.at(d) + local.at(d));
    return ids.size() == 1 ? std::to_string(ids[0]) : fmt::format("({})", fmt::join(ids, ", "));
}

} // namespace

std::optional<Finding> findingOf(const OclgrindMessage& message, const Simulation& simulation, const Geometry& geometry,
                                 std::string_view source)
{
    const auto& heading = message.heading;
    if (message.lines.empty() || heading.starts_with("OCLGRIND"))
        return std::nullopt;
    const auto says = [&](std::string_view words) { return heading.find(words) != std::string::npos; };
    const auto words = splitWords(heading);
    const auto memory = std::ranges::find(words, "memory");
    const auto space = memory == words.end() || memory == words.begin() ? "" : *std::prev(memory);
    const auto item = nameOfParty(message, 0, simulation, geometry);
    const auto found = [&](const char* id, bool isError, std::string text) {
        return Finding{id, isError, {message.lines.front(), std::move(text)}};
    };

    if (says("Invalid read of") || says("Invalid write of")) {
        if (simulation.bufferBytes && space != "local" && space != "private")
            return std::nullopt;
        return found("out-of-bounds", true,
                     fmt::format("work-item {} {}s outside its {} memory; test the index before it is used", item,
                                 words[1], space));
    }
    if (says("exceeds static array size")) {
        return found(
            "out-of-bounds", true,
            fmt::format("work-item {} uses element {} of an array that has {}; test the index before it is used", item,
                        words[1].substr(1, words[1].size() - 2), words.back().substr(1, words.back().size() - 2)));
    }
    if (says("not aligned") || says("Unaligned")) {
        return found("misaligned", true,
                     fmt::format("work-item {} uses a pointer that is not aligned to its type; use vload or vstore in "
                                 "place of a cast, or pad the data",
                                 item));
    }
    if (says("ninitialized")) {
        // Padding and spare lanes go along with what is copied whole, and local memory may never be read.
        const bool isStore = says("value written");
        const auto& instruction = message.instruction;
        if (isStore
            && (space != "global" || instruction.find("llvm.mem") != std::string::npos
                || instruction.find("store <") != std::string::npos))
            return std::nullopt;
        return found("uninitialised", false,
                     fmt::format("work-item {} {} a value that nothing has set; give variables a value where they are "
                                 "declared, and set local memory before a barrier",
                                 item,
                                 isStore                   ? "stores"
                                     : says("Controlflow") ? "branches on"
                                                           : "indexes with"));
    }
    if (says("data race")) {
        // Oclgrind does not know that a lock puts accesses in order.
        const bool mayLock = source.find("xchg") != std::string::npos || source.find("exchange") != std::string::npos;
        return found("race", !mayLock,
                     fmt::format("work-item {} here and work-item {} at line {} {} the same {} memory, in no fixed "
                                 "order; use an atomic operation, a barrier or a second buffer",
                                 item, nameOfParty(message, 1, simulation, geometry), message.lines.back().line,
                                 heading.starts_with("Write") ? "both write" : "read and write", space));
    }
    if (says("Work-group divergence")) {
        return found(
            "divergent-barrier", true,
            fmt::format("only part of the group of work-item {} gets here{}; let the whole group reach it, and "
                        "put only the work under the condition",
                        item, says("async") ? " with the same arguments" : ""));
    }
    if (says("without waiting for events")) {
        return found(
            "race", true,
            fmt::format("work-item {} ends while an asynchronous copy may be under way; call wait_group_events "
                        "before its data is used",
                        item));
    }
    return found("oclgrind", false, fmt::format("Oclgrind says of work-item {}: {}", item, heading));
}

} // namespace leash
