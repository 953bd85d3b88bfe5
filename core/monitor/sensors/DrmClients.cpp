#include "core/monitor/sensors/DrmClients.h"

#include <fmt/format.h>

namespace leash {
namespace {

/// Most clients are idle most of the time, and a driver walks all of a client's buffers to answer.
constexpr Duration idleClientPeriod = 450ms;

/// A number can be closed and opened again for another client.
constexpr Duration keyLifetime = 5s;

void addTo(ProcessUse& process, const Fdinfo& info, const std::optional<std::map<std::string, double>>& percents)
{
    if (info.memoryBytes)
        process.memoryBytes = process.memoryBytes.value_or(0) + *info.memoryBytes;
    if (info.gttBytes)
        process.gttBytes = process.gttBytes.value_or(0) + *info.gttBytes;
    if (!percents)
        return;
    process.busyPercent = process.busyPercent.value_or(0);
    for (const auto& [engine, percent] : *percents) {
        const double sum = process.enginePercents[engine] = std::min(process.enginePercents[engine] + percent, 100.0);
        if (runsShaders(engine))
            process.busyPercent = std::max(*process.busyPercent, sum);
    }
}

} // namespace

DrmClients::DrmClients(const fs::path& proc)
    : m_proc(proc)
    , m_search(proc)
{
}

std::map<std::string, std::vector<ProcessUse>> DrmClients::read(Instant now, const std::vector<int>& ourPids,
                                                                const std::set<std::string>& untouchable)
{
    if (now >= m_keysDue) {
        m_keysDue = now + keyLifetime;
        m_keys.clear();
    }
    std::map<std::string, std::vector<ProcessUse>> uses;
    std::set<const Client*> counted;
    for (const auto& [pid, descriptors] : m_search.update(now, ourPids)) {
        for (const auto& [number, node] : descriptors) {
            const auto* client = untouchable.contains(node) ? nullptr : refresh(now, {pid, number});
            if (!client || !counted.insert(client).second)
                continue;
            auto& processes = uses[client->info.pci];
            if (processes.empty() || processes.back().pid != pid)
                processes.push_back({.pid = pid});
            addTo(processes.back(), client->info, client->percents);
        }
    }
    std::erase_if(m_clients, [&](const auto& entry) { return !counted.contains(&entry.second); });
    return uses;
}

DrmClients::Client* DrmClients::refresh(Instant now, const Place& place)
{
    if (const auto key = m_keys.find(place); key != m_keys.end()) {
        if (const auto known = m_clients.find(key->second); known != m_clients.end() && now < known->second.due)
            return &known->second;
    }
    const auto text = tryReadFile(fmt::format("{}/{}/fdinfo/{}", m_proc.native(), place.first, place.second));
    auto info = Fdinfo::parse(text.value_or(""));
    if (!info) {
        m_keys.erase(place);
        return nullptr;
    }

    const auto [entry, isNew] = m_clients.try_emplace(m_keys[place] = {info->pci, info->client});
    auto& client = entry->second;
    if (!isNew && now <= client.read)
        return &client;
    const auto percents = isNew ? std::nullopt : std::optional(info->percentsSince(client.info, now - client.read));
    const bool isIdle = percents && std::ranges::all_of(*percents, [](const auto& load) { return load.second == 0; });
    client = {std::move(*info), now, now + (isIdle ? idleClientPeriod : 1ns), percents};
    return &client;
}

} // namespace leash
