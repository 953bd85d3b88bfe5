#pragma once

#include "core/cutting/dispatch/CutKernel.h"
#include "core/programs/opencl/KernelTwins.h"

#include <deque>

namespace leash::layer {

/// A kernel, cut for launches of one shape. Its cutter has learnt what they cost, and holds device memory.
struct PreparedCut {
    Launch launch;
    KernelTwins::ForSize builds;
    std::optional<CutKernel> kernel;
    std::unique_ptr<Cutter> cutter; // null once it has been dropped
    Instant used;
};

/// Bounds the cutters that are kept from one launch to the next. They belong to their kernels, and go with those.
class CutterStore {
public:
    explicit CutterStore(const DeviceInfo& device);

    /// Gives it its cutter, after dropping as many others as it takes to stay within the limit on saved state.
    void equip(const std::shared_ptr<PreparedCut>& prepared, const Way& way, const KernelProfile& profile);

    /// Gives the program back the memory of those that it has stopped using.
    void dropIdle();

private:
    struct Entry {
        std::weak_ptr<PreparedCut> prepared;
        std::uint64_t bytes = 0;
    };

    void dropIf(const std::function<bool(const PreparedCut&, const Entry&)>& isUnwanted);

    std::uint64_t m_limit;
    std::deque<Entry> m_entries; // the newest first
};

} // namespace leash::layer
