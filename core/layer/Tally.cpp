#include "core/layer/Tally.h"

#include "core/layer/Session.h"

namespace leash::layer {

bool Tally::declare(const KernelReport& kernel)
{
    const std::scoped_lock lock(m_mutex);
    auto& declared = m_entries[kernel.name].declared;
    if (std::ranges::any_of(declared, [&](const KernelReport& known) {
            return known.protection == kernel.protection && known.exact == kernel.exact
                && known.reason.has_value() == kernel.reason.has_value();
        }))
        return false;
    declared.push_back(kernel);
    session().report({.kernels = {kernel}});
    return true;
}

Tally::Counts& Tally::countsOf(const std::string& kernel)
{
    const std::scoped_lock lock(m_mutex);
    return m_entries[kernel].counts;
}

void Tally::publish(bool usedHostClock)
{
    JournalEntry news{.usedHostClock = usedHostClock};
    const std::scoped_lock lock(m_mutex);
    for (auto& [name, entry] : m_entries) {
        if (entry.declared.empty() || entry.counts.launches + entry.counts.dispatches == 0)
            continue;
        auto& kernel = news.kernels.emplace_back(entry.declared.back());
        kernel.launches = entry.counts.launches.exchange(0);
        kernel.dispatches = entry.counts.dispatches.exchange(0);
    }
    if (!news.kernels.empty())
        session().report(news);
}

} // namespace leash::layer
