#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

struct udev;
struct udev_monitor;

namespace leash {

/// The kernel's news of cards that hang, which needs no privilege to hear.
class ResetEvents {
public:
    ResetEvents();

    /// Those since the last call: the cause, by PCI address.
    std::map<std::string, std::string> take();

private:
    std::unique_ptr<udev, udev* (*)(udev*)> m_udev;
    std::unique_ptr<udev_monitor, udev_monitor* (*)(udev_monitor*)> m_monitor;
};

/// From udev's list of PCI devices, given "8086:56A5".
std::optional<std::string> modelOf(const std::string& pciId);

} // namespace leash
