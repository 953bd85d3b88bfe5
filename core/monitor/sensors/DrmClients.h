#pragma once

#include "core/monitor/sensors/DescriptorSearch.h"
#include "core/monitor/sensors/Fdinfo.h"
#include "core/monitor/sensors/Sensor.h"

namespace leash {

/// Each process's use of each card, from the DRM files that it has open.
class DrmClients {
public:
    explicit DrmClients(const fs::path& proc);

    /// By PCI address. Files of the `untouchable` nodes are left unread.
    std::map<std::string, std::vector<ProcessUse>> read(Instant now, const std::vector<int>& ourPids,
                                                        const std::set<std::string>& untouchable);

private:
    /// Descriptors get duplicated and passed on, so it is clients that are counted.
    using Key = std::pair<std::string, std::uint64_t>;
    using Place = std::pair<int, std::string>; // a pid and a descriptor's number

    struct Client {
        Fdinfo info;
        Instant read;
        Instant due;
        std::optional<std::map<std::string, double>> percents;
    };

    /// Reads the descriptor again unless its client is fresh enough. Null if it is no longer a DRM file.
    Client* refresh(Instant now, const Place& place);

    fs::path m_proc;
    DescriptorSearch m_search;
    std::map<Place, Key> m_keys;
    std::map<Key, Client> m_clients;
    Instant m_keysDue;
};

} // namespace leash
