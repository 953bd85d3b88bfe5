#pragma once

#include "core/cap/pacer/Stamp.h"
#include "core/cutting/driver/OpenCl.h"

#include <atomic>
#include <functional>
#include <memory>

namespace leash::layer {

/// When a command reached a status, on the host's clock. The driver tells us, so nobody has to ask it.
class Arrival {
public:
    /// Null if there is no event, or the driver will not tell.
    static std::shared_ptr<const Arrival> of(const cl::Event& event, cl_int status);

    std::optional<Instant> time() const;
    bool hasFailed() const { return m_hasFailed; }

private:
    std::atomic<Instant> m_time{};
    std::atomic<bool> m_hasFailed = false;
};

/// Times a whole batch on a queue that needs no profiling, from `start` until `last` is complete. Null if either is
/// missing. `onTimed` is for a batch that is one launch.
std::unique_ptr<Stamp> stampOfBatch(std::shared_ptr<const Arrival> start, const cl::Event& last,
                                    std::function<void(Duration took)> onTimed = {});

} // namespace leash::layer
