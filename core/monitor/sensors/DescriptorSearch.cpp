#include "core/monitor/sensors/DescriptorSearch.h"

#include "core/monitor/sensors/Attribute.h"

#include <algorithm>
#include <array>
#include <fcntl.h>
#include <unistd.h>

namespace leash {
namespace {

constexpr double descriptorsASecond = 500;
constexpr double costOfListing = 3;
constexpr Duration listPeriod = 950ms;

/// Most programs open a card as they start, or never.
constexpr Duration youth = 30s;
constexpr Duration shortestRevisit = 450ms;

} // namespace

DescriptorSearch::DescriptorSearch(fs::path proc)
    : m_proc(std::move(proc))
{
}

const DescriptorSearch::Found& DescriptorSearch::update(Instant now, const std::vector<int>& urgent)
{
    if (!m_updated || now - m_listed >= listPeriod)
        list(now);
    const auto last = std::exchange(m_updated, now);
    if (!last) {
        for (auto& [pid, known] : m_processes)
            search(pid, known, now);
        return m_found;
    }
    for (const int pid : urgent) {
        if (auto& known = m_processes[pid]; !m_found.contains(pid) && now - known.searched > shortestRevisit)
            search(pid, known, now);
    }

    const double earned = descriptorsASecond * toSeconds(now - *last);
    m_budget = std::min(m_budget, 0.0) + earned;
    for (const int pid : m_young) {
        auto& known = m_processes.at(pid);
        if (m_budget > earned / 4 && now - known.searched > std::max(shortestRevisit, (now - known.born) / 3))
            m_budget -= search(pid, known, now);
    }
    for (std::size_t turn = 0; m_budget > 0 && turn < m_processes.size(); ++turn) {
        auto next = m_processes.lower_bound(m_nextInTurn);
        next = next == m_processes.end() ? m_processes.begin() : next;
        m_budget -= search(next->first, next->second, now);
        m_nextInTurn = next->first + 1;
    }
    return m_found;
}

void DescriptorSearch::list(Instant now)
{
    m_listed = now;
    m_young.clear();
    std::map<int, Known> living;
    for (const auto& name : namesIn(m_proc)) {
        const auto pid = parseNumber<int>(name);
        if (!pid)
            continue;
        if (!living.insert(m_processes.extract(*pid)).inserted)
            living[*pid] = {.born = m_updated ? now : now - youth};
        if (now - living[*pid].born < youth)
            m_young.push_back(*pid);
    }
    m_processes = std::move(living);
    std::erase_if(m_found, [&](const auto& entry) { return !m_processes.contains(entry.first); });
    std::ranges::sort(m_young, {}, [&](int pid) { return m_processes.at(pid).searched; });
}

double DescriptorSearch::search(int pid, Known& known, Instant now)
{
    constexpr std::string_view nodes = "/dev/dri/";
    known.searched = now;
    m_found.erase(pid);
    const auto folder = m_proc.string() + '/' + std::to_string(pid) + "/fd/";
    const auto numbers = namesIn(folder);
    // Each step of a path through /proc is checked afresh, so it is walked once for them all.
    const FileDescriptor links(open(folder.c_str(), O_PATH | O_CLOEXEC));
    for (const auto& number : numbers) {
        std::array<char, 64> link{};
        if (readlinkat(links.number(), number.c_str(), link.data(), link.size() - 1) > 0
            && std::string_view(link.data()).starts_with(nodes))
            m_found[pid].push_back({number, link.data() + nodes.size()});
    }
    return costOfListing + static_cast<double>(numbers.size());
}

} // namespace leash
