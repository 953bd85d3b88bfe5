#include "ui/Monitor.h"

#include "ui/Background.h"
#include "ui/Widgets.h"

#include <QTimer>

namespace leash::ui {
namespace {

constexpr auto collectPeriod = 100ms;
constexpr Duration readingLifetime = 2s;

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

Monitor::Monitor(Board& board, const QString& preferred)
    : m_board(board)
    , m_feed(board)
{
    runInBackground(this, searchForDevices, [this, preferred](DeviceSearch search) {
        m_isSearching = false;
        m_whyNoDevice = search.failure
            ? qtText(*search.failure)
            : tr("Install your GPU's OpenCL driver, or PoCL to use the CPU, and start again.");
        try {
            adopt(std::move(search.devices), preferred);
        } catch (const std::exception& error) {
            m_whyNoDevice = qtText(error.what());
        }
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
        auto& hardware = m_watched[each.key()];
        hardware.place = m_board.addDevice(each.key());
        hardware.cap = m_board.cap(hardware.place);
    }
    const auto found = std::ranges::find(devices, preferred, nameOf);
    m_chosen = found == devices.end() ? chooseDevice(devices, std::nullopt).index : found->index;
    m_devices = std::move(devices);

    auto* timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, &Monitor::collect);
    timer->start(collectPeriod);
}

const DeviceInfo* Monitor::device() const
{
    return m_devices.empty() ? nullptr : &m_devices.at(m_chosen);
}

Watched* Monitor::watched()
{
    return device() ? &m_watched.at(device()->key()) : nullptr;
}

void Monitor::choose(std::size_t device)
{
    m_chosen = device;
    emit deviceChanged();
}

void Monitor::applyCap(Cap cap)
{
    changeCap(&Board::applyCap, cap);
}

void Monitor::setCap(Cap cap)
{
    changeCap(&Board::setCap, cap);
}

void Monitor::changeCap(void (Board::*change)(const std::optional<std::string>&, Cap), Cap cap)
{
    if (!device())
        return;
    try {
        (m_board.*change)(device()->key(), cap);
    } catch (const std::exception& error) {
        emit failed(qtText(error.what()));
    }
    readCaps();
}

void Monitor::readCaps()
{
    for (auto& [key, hardware] : m_watched) {
        const auto before = std::exchange(hardware.cap, m_board.cap(hardware.place));
        hardware.timeline.add(Clock::now(), hardware.cap);
        if (hardware.cap != before && &hardware == watched())
            emit capChanged(hardware.cap);
    }
}

void Monitor::collect()
{
    const auto records = m_feed.read();
    const auto samples = m_sensors.take();
    for (auto& [key, hardware] : m_watched) {
        for (const auto& record : records) {
            if (record.device == hardware.place)
                hardware.timeline.add(record);
        }
        for (const auto& sample : samples) {
            if (sample.cardKey != key)
                continue;
            hardware.timeline.add(sample.time, sample.reading);
            hardware.reading = sample.reading;
            hardware.readAt = sample.time;
        }
        if (Clock::now() - hardware.readAt > readingLifetime)
            hardware.reading = {};
    }
    readCaps();
    emit collected();
}

} // namespace leash::ui
