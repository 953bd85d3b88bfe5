#include "core/programs/opencl/CutterStore.h"

#include "core/cutting/sizing/Limits.h"

namespace leash::layer {

CutterStore::CutterStore(const DeviceInfo& device)
    : m_limit(stateLimit(device))
{
}

void CutterStore::equip(const std::shared_ptr<PreparedCut>& prepared, const Way& way, const KernelProfile& profile)
{
    constexpr std::size_t mostCutters = 64;
    const auto bytes = prepared->kernel.value().stateBytes();
    auto total = bytes;
    std::size_t count = 0;
    dropIf([&](const PreparedCut& other, const Entry& entry) {
        total += entry.bytes;
        ++count;
        return &other == prepared.get() || count >= mostCutters || (entry.bytes > 0 && total > m_limit);
    });
    prepared->cutter = prepared->kernel->makeCutter(way, profile);
    m_entries.push_front({prepared, bytes});
}

void CutterStore::dropIdle()
{
    dropIf([now = Clock::now()](const PreparedCut& prepared, const Entry&) { return now - prepared.used > 2s; });
}

void CutterStore::dropIf(const std::function<bool(const PreparedCut&, const Entry&)>& isUnwanted)
{
    std::erase_if(m_entries, [&](const Entry& entry) {
        const auto prepared = entry.prepared.lock();
        if (prepared && prepared->cutter && !isUnwanted(*prepared, entry))
            return false;
        if (prepared)
            prepared->cutter.reset();
        return true;
    });
}

} // namespace leash::layer
