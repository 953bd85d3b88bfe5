#include "core/programs/cuda/Context.h"

#include "core/programs/guest/Isolation.h"

namespace leash::layer::cuda {

Context::Context(Guest& guest, const Runtime& runtime, EventGuard& guard, Handle handle)
    : m_guest(guest)
    , m_runtime(runtime)
    , m_guard(guard)
    , m_era(guard.era)
    , m_handle(handle)
    , m_device(TendedDevice::of(guest, runtime.deviceOf(handle)))
    , m_isOfOpenClDriver(isCalledByOpenCl() && isOpenClLeashed())
{
}

std::shared_ptr<Context::Kernel> Context::kernelOf(Handle function, Kind kind)
{
    std::unique_lock lock(m_kernelsMutex);
    if (const auto known = m_kernels.find(function); known != m_kernels.end())
        return known->second;
    lock.unlock();
    auto name = kind == Kind::Graph ? "graph" : m_runtime.nameOfKernel(function, kind == Kind::HostFunction);
    auto& counts = m_device.counts().of(name, m_runtime.api());
    auto kernel = std::make_shared<Kernel>(std::move(name), counts);
    lock.lock();
    return m_kernels.try_emplace(function, std::move(kernel)).first->second;
}

[[gnu::hot]] void Context::noteRun(Kernel& kernel)
{
    ++kernel.counts.uncutLaunches;
    if (!kernel.hasRun && !kernel.hasRun.exchange(true))
        m_guest.declare({.name = kernel.name, .api = m_runtime.api()});
}

void Context::forgetKernels()
{
    const std::scoped_lock lock(m_kernelsMutex);
    for (const auto& [function, kernel] : std::exchange(m_kernels, {}))
        kernel->isForgotten = true;
}

Context::Event Context::record(Handle stream)
{
    const std::shared_lock guarded(m_guard.mutex);
    if (m_guard.era != m_era)
        return nullptr;
    auto* const handle = takeEvent();
    if (!handle)
        return nullptr;
    Event event(handle, [events = m_events](Handle used) {
        const std::scoped_lock lock(events->mutex);
        events->spare.push_back(used);
    });
    return m_runtime.record(handle, stream) ? event : nullptr;
}

Context::Handle Context::takeEvent()
{
    std::unique_lock lock(m_events->mutex);
    if (!m_events->spare.empty()) {
        auto* const handle = m_events->spare.back();
        m_events->spare.pop_back();
        return handle;
    }
    lock.unlock();
    const Runtime::Visit visit(m_runtime, m_handle);
    auto* const handle = m_runtime.createEvent();
    lock.lock();
    return handle ? m_events->all.emplace_back(handle) : nullptr;
}

void Context::destroyHipEvents()
{
    const std::scoped_lock lock(m_events->mutex);
    for (auto* const handle : std::exchange(m_events->all, {}))
        m_runtime.destroyHipEvent(handle);
}

Stamp::State Context::stateOf(const Event& event) const
{
    const std::shared_lock guarded(m_guard.mutex);
    if (m_guard.era != m_era)
        return Stamp::State::Void;
    if (!m_guard.hipCaptures.empty())
        return Stamp::State::Pending;
    const Runtime::Visit visit(m_runtime, m_handle);
    const auto hasEnded = m_runtime.hasEnded(event.get());
    return !hasEnded ? Stamp::State::Void : *hasEnded ? Stamp::State::Ended : Stamp::State::Pending;
}

std::optional<Duration> Context::timeBetween(const Event& earlier, const Event& later) const
{
    if (earlier == later)
        return 0ns;
    const std::shared_lock guarded(m_guard.mutex);
    if (m_guard.era != m_era || !m_guard.hipCaptures.empty())
        return std::nullopt;
    const Runtime::Visit visit(m_runtime, m_handle);
    return m_runtime.timeBetween(earlier.get(), later.get());
}

bool Context::isWatchable() const
{
    const std::shared_lock guarded(m_guard.mutex);
    return m_guard.hipCaptures.empty();
}

} // namespace leash::layer::cuda
