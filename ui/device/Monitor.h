#pragma once

#include "core/base/DeviceInfo.h"
#include "core/cap/board/DispatchFeed.h"
#include "core/monitor/timeline/CardHistory.h"
#include "core/monitor/timeline/SensorThread.h"
#include "core/monitor/timeline/Timeline.h"

#include <QObject>

namespace leash::ui {

/// All that is known of one piece of hardware.
struct Watched {
    std::string key;
    std::size_t place = deviceCount; // on the board, which has only what some driver offers
    Cap cap;
    CapInForce inForce;
    CapLimits limits;
    std::optional<CardInfo> card;
    QString deviceName; // as a driver for computing has it
    Timeline timeline;
    CardHistory history;
    Reading reading;
    Instant readAt;

    bool hasOpenCl() const { return place < deviceCount; }
    bool isCpu() const { return key == "cpu"; }

    /// Whether what was read at this time is the latest, and still holds.
    bool isFresh(Instant time) const;
};

/// One process on one card.
struct ProcessKey {
    std::string card;
    int pid = 0;

    auto operator<=>(const ProcessKey&) const = default;
};

/// The devices and cards, the one that is chosen, and the history of each. It collects whether or not anything is
/// drawn.
class Monitor : public QObject {
    Q_OBJECT

public:
    /// The device named `preferred` is chosen, if it turns up.
    Monitor(Board& board, const QString& preferred, const Roots& roots);

    const Roots& roots() const { return m_roots; }
    bool isSearching() const { return m_isSearching; }
    const std::vector<DeviceInfo>& devices() const { return m_devices; }
    const QString& whyNoDevice() const { return m_whyNoDevice; }
    static QString nameOf(const DeviceInfo& device);

    /// By key, which two devices can share.
    const std::map<std::string, Watched>& hardware() const { return m_watched; }

    /// Null if nothing is chosen. A card without a driver for computing is watched, and is no device.
    const DeviceInfo* device() const;
    Watched* watched();

    /// Each job's, over the last second and from 0 to 1, on the device that it used most.
    std::map<JobId, double> shares() const;

    void choose(std::size_t device);
    void chooseCard(const std::string& key);

    /// For every step of a drag. It takes hold at once, but only setCap stores it.
    void applyCap(Cap cap);
    void setCap(Cap cap);
    void setLimits(const CapLimits& limits);

    /// Takes in the dispatches, phases, readings and caps since the last call.
    void collect();
    void add(const CardSample& sample);
    std::uint64_t lost() const { return m_feed.lost(); }

signals:
    void deviceChanged();
    void capChanged(leash::Cap cap);
    void collected();
    void wasReset(const leash::CardInfo& card, const leash::Reset& reset);
    void failed(const QString& message);

private:
    void adopt(std::vector<DeviceInfo> devices, const QString& preferred);
    void changeCap(const std::function<void(const std::string& key)>& change);
    void readCaps();

    Board& m_board;
    Roots m_roots;
    DispatchFeed m_feed;
    PhaseFeed m_phases;
    SensorThread m_sensors;
    bool m_isSearching = true;
    QString m_whyNoDevice;
    std::vector<DeviceInfo> m_devices;
    std::optional<std::size_t> m_chosenDevice;
    std::optional<std::string> m_chosenKey;
    std::map<std::string, Watched> m_watched;
    Instant m_sharesDue;
};

} // namespace leash::ui
