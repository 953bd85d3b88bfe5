#pragma once

#include "core/base/Files.h"
#include "core/base/Time.h"

#include <map>
#include <vector>

namespace leash {

/// Finds the processes that have a card open. Looking at every descriptor on a desktop takes a tenth of a second, so
/// after the first time it is spread out: new processes are looked at soon and often, and the rest in turn.
class DescriptorSearch {
public:
    struct Descriptor {
        std::string number;
        std::string node; // "renderD128"
    };
    using Found = std::map<int, std::vector<Descriptor>>;

    explicit DescriptorSearch(fs::path proc);

    /// By pid. `urgent` processes are known to use a card.
    const Found& update(Instant now, const std::vector<int>& urgent);

private:
    struct Known {
        Instant born;
        Instant searched;
    };

    void list(Instant now);

    /// Returns what it cost, in descriptors.
    double search(int pid, Known& known, Instant now);

    fs::path m_proc;
    std::map<int, Known> m_processes;
    Found m_found;
    std::optional<Instant> m_updated;
    Instant m_listed;
    std::vector<int> m_young;
    int m_nextInTurn = 0;
    double m_budget = 0;
};

} // namespace leash
