#pragma once

#include "core/base/Files.h"
#include "core/cap/ledger/CapLimits.h"

#include <functional>

namespace leash {

/// The device caps and limits that outlast a restart.
class CapSettings {
public:
    explicit CapSettings(fs::path file);

    Cap capOf(const std::string& deviceKey) const;

    /// Without a key, for every device, present and future.
    void store(const std::optional<std::string>& deviceKey, Cap cap) const;

    using LimitsChange = std::function<void(CapLimits&)>;
    CapLimits limitsOf(const std::string& deviceKey) const;
    void changeLimits(const std::optional<std::string>& deviceKey, const LimitsChange& change) const;

private:
    fs::path m_file;
};

} // namespace leash
