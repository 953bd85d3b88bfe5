#include "core/programs/guest/TendedDevice.h"

#include "core/programs/guest/Isolation.h"

#include <pthread.h>

namespace leash::layer {
namespace {

/// A program that launches by fits and starts should not have to wake the thread each time.
constexpr Duration staysAwake = 100ms;

struct Tended {
    std::mutex mutex;
    std::map<std::string, TendedDevice*> devices;
};

/// A forked child begins again, since it has none of the threads.
Tended* tended = new Tended;
std::atomic<bool> wasForked = false;

} // namespace

TendedDevice& TendedDevice::of(Guest& guest, const DeviceInfo& device)
{
    const std::scoped_lock lock(tended->mutex);
    if (!tended->devices.contains(device.key())) {
        tended->devices.emplace(device.key(), new TendedDevice(guest, device));
        pthread_atfork(nullptr, nullptr, [] {
            tended = new Tended;
            wasForked = true;
        });
        atExit(windDownAll);
    }
    return *tended->devices.at(device.key());
}

[[gnu::hot]] bool TendedDevice::isInForkedChild()
{
    return wasForked;
}

TendedDevice::TendedDevice(Guest& guest, const DeviceInfo& device)
    : PacedDevice(guest, device)
{
    withSignalsBlocked([&] { m_thread = std::thread([this, &guest] { keepTending(guest); }); });
    announce();
}

void TendedDevice::wake()
{
    if (!m_isResting.exchange(false))
        return;
    const std::scoped_lock lock(m_mutex);
    m_changed.notify_one();
}

void TendedDevice::keepTending(Guest& guest)
{
    for (auto lastBusy = Clock::now();;) {
        // First, so that a batch which begins after the look below finds it set.
        m_isResting = Clock::now() - lastBusy > staysAwake;
        bool isBusy = false;
        guest.attempt([&] { isBusy = tend(); });
        if (isBusy)
            lastBusy = Clock::now();

        std::unique_lock lock(m_mutex);
        if (!isBusy && m_isResting)
            m_changed.wait(lock, [&] { return m_isExiting || !m_isResting; });
        else
            m_changed.wait_for(lock, tendingPeriod(), [&] { return m_isExiting; });
        if (m_isExiting)
            return;
    }
}

void TendedDevice::windDownAll()
{
    const std::scoped_lock lock(tended->mutex);
    for (const auto& [key, device] : tended->devices) {
        if (std::unique_lock changing(device->m_mutex); !std::exchange(device->m_isExiting, true)) {
            changing.unlock();
            device->m_changed.notify_one();
            device->m_thread.join();
            device->flush();
        }
    }
}

} // namespace leash::layer
