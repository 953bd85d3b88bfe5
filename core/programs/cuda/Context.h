#pragma once

#include "core/programs/cuda/Runtime.h"
#include "core/programs/guest/TendedDevice.h"

#include <shared_mutex>
#include <unordered_map>

namespace leash::layer::cuda {

/// What keeps our calls on events from meeting the program's calls that would make those illegal.
struct EventGuard {
    std::shared_mutex mutex;
    std::uint64_t era = 0; // the contexts of earlier ones are gone, with their events

    /// HIP takes a query of an event for a mistake if the event's stream has since joined a capture.
    std::set<void*> hipCaptures;
};

/// One of the program's contexts: its device, its kernels, and the events that we have made in it. Threads may share
/// it.
class Context {
public:
    using Handle = Runtime::Handle;

    /// Ours for as long as it is held, and then used again.
    using Event = std::shared_ptr<void>;

    struct Kernel {
        std::string name;
        KernelCounts::Counts& counts;
        std::shared_ptr<LaunchPrice> price = std::make_shared<LaunchPrice>();
        std::atomic<bool> hasRun = false;
        std::atomic<bool> isForgotten = false;
    };

    enum class Kind { Function, HostFunction, Graph };

    /// With the guard's mutex held.
    Context(Guest& guest, const Runtime& runtime, EventGuard& guard, Handle handle);

    const Runtime& runtime() const { return m_runtime; }
    TendedDevice& device() const { return m_device; }
    bool isOfOpenClDriver() const { return m_isOfOpenClDriver; }

    std::shared_ptr<Kernel> kernelOf(Handle function, Kind kind);
    void noteRun(Kernel& kernel);

    /// Their handles may be given to others.
    void forgetKernels();

    /// Null on failure.
    Event record(Handle stream);

    /// With the guard's mutex held, as the era ends.
    void destroyHipEvents();

    Stamp::State stateOf(const Event& event) const;
    std::optional<Duration> timeBetween(const Event& earlier, const Event& later) const;

    /// False while what is in flight cannot be seen to end.
    bool isWatchable() const;

private:
    struct Events {
        std::mutex mutex;
        std::vector<Handle> all;
        std::vector<Handle> spare;
    };

    Handle takeEvent();

    Guest& m_guest;
    const Runtime& m_runtime;
    EventGuard& m_guard;
    std::uint64_t m_era;
    Handle m_handle;
    TendedDevice& m_device;
    bool m_isOfOpenClDriver;
    std::shared_ptr<Events> m_events = std::make_shared<Events>();

    std::mutex m_kernelsMutex;
    std::unordered_map<Handle, std::shared_ptr<Kernel>> m_kernels;
};

} // namespace leash::layer::cuda
