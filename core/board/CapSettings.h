#pragma once

#include "core/base/Files.h"
#include "core/throttle/Cap.h"

namespace leash {

/// The device caps that outlast a restart.
class CapSettings {
public:
    explicit CapSettings(fs::path file);

    Cap capOf(const std::string& deviceKey) const;

    /// Without a key, for every device, present and future.
    void store(const std::optional<std::string>& deviceKey, Cap cap) const;

private:
    fs::path m_file;
};

} // namespace leash
