#include "core/monitor/sensors/Udev.h"

#include "core/base/Files.h"

#include <fmt/format.h>

#include <libudev.h>

namespace leash {
namespace {

/// The card's PCI address and the cause, if that is what the event is about.
std::optional<std::pair<std::string, std::string>> resetIn(udev_device* event)
{
    const auto property = [&](const char* name) {
        const char* value = udev_device_get_property_value(event, name);
        return std::string(value ? value : "");
    };
    if (property("SUBSYSTEM") == "devcoredump") {
        std::error_code ignored;
        const auto card = fs::read_symlink(fs::path(udev_device_get_syspath(event)) / "failing_device", ignored);
        if (property("ACTION") != "add")
            return std::nullopt;
        return {{card.filename(), "the card hung, and the driver saved a dump"}};
    }

    auto* card = udev_device_get_parent_with_subsystem_devtype(event, "pci", nullptr);
    const auto remedy = property("WEDGED");
    if (!card || (remedy.empty() && property("RESET") != "1"))
        return std::nullopt;
    auto cause =
        remedy.empty() || remedy == "none" ? "the driver reset the card" : "the card is wedged and needs: " + remedy;
    if (const auto task = property("TASK"); !task.empty())
        cause += fmt::format("; it blames {} (pid {})", task, property("PID"));
    return {{udev_device_get_sysname(card), cause}};
}

} // namespace

ResetEvents::ResetEvents()
    : m_udev(udev_new(), udev_unref)
    , m_monitor(udev_monitor_new_from_netlink(m_udev.get(), "udev"), udev_monitor_unref)
{
    if (!m_monitor)
        return;
    for (const auto* subsystem : {"drm", "devcoredump"})
        udev_monitor_filter_add_match_subsystem_devtype(m_monitor.get(), subsystem, nullptr);
    udev_monitor_enable_receiving(m_monitor.get());
}

std::map<std::string, std::string> ResetEvents::take()
{
    std::map<std::string, std::string> resets;
    while (auto* event = m_monitor ? udev_monitor_receive_device(m_monitor.get()) : nullptr) {
        if (const auto reset = resetIn(event))
            resets.insert_or_assign(reset->first, reset->second);
        udev_device_unref(event);
    }
    return resets;
}

std::optional<std::string> modelOf(const std::string& pciId)
{
    const std::unique_ptr<udev_hwdb, udev_hwdb* (*)(udev_hwdb*)> list(udev_hwdb_new(nullptr), udev_hwdb_unref);
    if (!list || pciId.size() != 9)
        return std::nullopt;
    const auto alias = fmt::format("pci:v0000{}d0000{}", pciId.substr(0, 4), pciId.substr(5));
    auto* properties = udev_hwdb_get_properties_list_entry(list.get(), alias.c_str(), 0);
    const char* model = udev_list_entry_get_value(udev_list_entry_get_by_name(properties, "ID_MODEL_FROM_DATABASE"));
    return model ? std::optional<std::string>(model) : std::nullopt;
}

} // namespace leash
