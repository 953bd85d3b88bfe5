#include "ui/device/Monitor.h"

#include "ui/base/Background.h"
#include "ui/base/Widgets.h"

#include <QTimer>

namespace leash::ui {
namespace {

constexpr auto collectPeriod = 100ms;
constexpr Duration readingLifetime = 2s;
constexpr Duration sharePeriod = 450ms;

struct DeviceSearch {
    std::vector<DeviceInfo> devices;
    std::optional<std::string> failure;
};

DeviceSearch searchForDevices()
{
    try {
        return {listDevices()};
    } catch (const std::exception& error) {
        return {.failure = error.what()};
    }
}

} // namespace

bool Watched::isFresh(Instant time) const
{
    return time == readAt && Clock::now() - time <= readingLifetime;
}

Monitor::Monitor(Board& board, const QString& preferred, const Roots& roots)
    : m_board(board)
    , m_roots(roots)
    , m_feed(board)
    , m_phases(board)
    , m_sensors(board, roots)
{
    runInBackground(this, searchForDevices, [this, preferred](DeviceSearch search) {
        m_isSearching = false;
        m_whyNoDevice = search.failure
            ? qtText(*search.failure)
            : tr("Install your GPU's OpenCL or Vulkan driver, or PoCL to use the CPU, and start again.");
        try {
            adopt(std::move(search.devices), preferred);
        } catch (const std::exception& error) {
            m_whyNoDevice = qtText(error.what());
        }
        auto* timer = new QTimer(this);
        connect(timer, &QTimer::timeout, this, &Monitor::collect);
        timer->start(collectPeriod);
        emit deviceChanged();
    });
}

QString Monitor::nameOf(const DeviceInfo& device)
{
    return qtText(fmt::format("{} ({}{})", device.name, device.platform, device.pci ? ", " + *device.pci : ""));
}

void Monitor::adopt(std::vector<DeviceInfo> devices, const QString& preferred)
{
    if (devices.empty())
        return;
    for (const auto& each : devices) {
        const auto place = m_board.addDevice(each.key());
        auto& hardware = m_watched[each.key()];
        hardware.key = each.key();
        hardware.place = place;
        if (hardware.deviceName.isEmpty())
            hardware.deviceName = qtText(each.name);
    }
    readCaps();
    const auto found = std::ranges::find(devices, preferred, nameOf);
    m_chosenDevice = found == devices.end() ? chooseDevice(devices, std::nullopt).index : found->index;
    m_devices = std::move(devices);
    m_chosenKey = device()->key();
}

const DeviceInfo* Monitor::device() const
{
    return m_chosenDevice ? &m_devices.at(*m_chosenDevice) : nullptr;
}

Watched* Monitor::watched()
{
    return m_chosenKey ? &m_watched.at(*m_chosenKey) : nullptr;
}

std::map<JobId, double> Monitor::shares() const
{
    std::map<JobId, double> most;
    for (const auto& [key, hardware] : m_watched) {
        for (const auto& [job, share] : hardware.timeline.shares(Clock::now()))
            most[job] = std::max(most[job], share);
    }
    return most;
}

void Monitor::choose(std::size_t device)
{
    m_chosenDevice = device;
    m_chosenKey = m_devices.at(device).key();
    emit deviceChanged();
}

void Monitor::chooseCard(const std::string& key)
{
    if (m_chosenKey == key)
        return;
    const auto first = std::ranges::find(m_devices, key, &DeviceInfo::key);
    m_chosenDevice = first == m_devices.end() ? std::nullopt : std::optional(first->index);
    m_chosenKey = key;
    emit deviceChanged();
}

void Monitor::applyCap(Cap cap)
{
    changeCap([&](const std::string& key) { m_board.applyCap(key, cap); });
}

void Monitor::setCap(Cap cap)
{
    changeCap([&](const std::string& key) { m_board.setCap(key, cap); });
}

void Monitor::setLimits(const CapLimits& limits)
{
    changeCap([&](const std::string& key) { m_board.changeLimits(key, [&](CapLimits& old) { old = limits; }); });
}

void Monitor::changeCap(const std::function<void(const std::string& key)>& change)
{
    if (!device())
        return;
    try {
        change(device()->key());
    } catch (const std::exception& error) {
        emit failed(qtText(error.what()));
    }
    readCaps();
}

void Monitor::readCaps()
{
    for (auto& [key, hardware] : m_watched) {
        if (!hardware.hasOpenCl())
            continue;
        const auto now = Clock::now();
        const auto ledger = m_board.ledger(hardware.place).load();
        const auto before = std::exchange(hardware.cap, ledger.cap());
        hardware.inForce = ledger.capInForce(now);
        hardware.limits = ledger.limits();
        hardware.timeline.add(now, hardware.cap, hardware.inForce);
        if (hardware.cap != before && &hardware == watched())
            emit capChanged(hardware.cap);
    }
}

void Monitor::add(const CardSample& sample)
{
    const auto key = sample.card.key();
    const bool isNew = !m_watched.contains(key);
    // The CPU is of interest only where a driver offers it.
    if (isNew && !sample.card.pci)
        return;
    auto& hardware = m_watched[key];
    hardware.key = key;
    hardware.card = sample.card;
    hardware.timeline.add(sample.time, sample.reading);
    hardware.history.add(sample.time, sample.reading, hardware.isCpu());
    hardware.reading = sample.reading;
    hardware.readAt = sample.time;
    if (isNew) {
        m_chosenKey = m_chosenKey.value_or(key);
        emit deviceChanged();
    }
    if (sample.reading.reset)
        emit wasReset(sample.card, *sample.reading.reset);
}

void Monitor::collect()
{
    for (const auto& sample : m_sensors.take())
        add(sample);
    const auto records = m_feed.read();
    const auto now = Clock::now();
    const auto phases = m_phases.read(now);
    const bool areSharesDue = now >= m_sharesDue;
    if (areSharesDue)
        m_sharesDue = now + sharePeriod;
    for (auto& [key, hardware] : m_watched) {
        for (const auto& record : records) {
            if (record.device == hardware.place)
                hardware.timeline.add(record);
        }
        for (const auto& [device, phase] : phases) {
            if (device == hardware.place)
                hardware.timeline.add(phase);
        }
        if (areSharesDue && hardware.hasOpenCl())
            hardware.history.addLeash(now, 100 * hardware.timeline.share(now), hardware.inForce.cap);
        if (!hardware.isFresh(hardware.readAt))
            hardware.reading = {};
    }
    readCaps();
    emit collected();
}

} // namespace leash::ui
