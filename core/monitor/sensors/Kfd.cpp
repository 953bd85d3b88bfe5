#include "core/monitor/sensors/Kfd.h"

#include "core/base/PciAddress.h"

namespace leash {

Kfd::Kfd(const fs::path& sysfs, const std::string& pci)
    : m_folder(sysfs / "class/kfd/kfd")
{
    for (const auto& name : namesIn(m_folder / "topology/nodes")) {
        const auto node = m_folder / "topology/nodes" / name;
        const auto properties = textOf(node / "properties").value_or("");
        const auto property = [&](std::string_view key) {
            return parseNumber<unsigned>(fieldOf(properties, key).value_or("")).value_or(0);
        };
        const auto location = property("location_id ");
        if (pciAddress({property("domain "), location >> 8, location >> 3 & 31, location & 7}) == pci) {
            m_gpuId = textOf(node / "gpu_id");
            m_target = property("gfx_target_version ");
        }
    }
}

bool Kfd::addTo(std::vector<ProcessUse>& processes) const
{
    if (!m_gpuId)
        return false;
    bool hasAny = false;
    for (const auto& name : namesIn(m_folder / "proc")) {
        // A process has this file for every card, also for those that it does not use.
        const auto bytes = countOf(m_folder / "proc" / name / ("vram_" + *m_gpuId));
        const auto pid = parseNumber<int>(name);
        if (!pid || bytes.value_or(0) == 0)
            continue;
        hasAny = true;
        auto process = std::ranges::find(processes, *pid, &ProcessUse::pid);
        if (process == processes.end())
            process = processes.insert(process, {.pid = *pid});
        // Newer kernels count these buffers in fdinfo as well.
        process->memoryBytes = std::max(process->memoryBytes, bytes);
        if (process->busyPercent == 0)
            process->busyPercent.reset();
    }
    return hasAny;
}

} // namespace leash
