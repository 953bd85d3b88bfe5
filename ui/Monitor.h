#pragma once

#include "core/board/DispatchFeed.h"
#include "core/device/DeviceInfo.h"
#include "core/timeline/SensorThread.h"
#include "core/timeline/Timeline.h"

#include <QObject>

namespace leash::ui {

/// All that is known of one piece of hardware.
struct Watched {
    std::size_t place = 0; // on the board
    Cap cap;
    Timeline timeline;
    Reading reading;
    Instant readAt;
};

/// The devices, the one that is chosen, and the history of each. It collects whether or not anything is drawn.
class Monitor : public QObject {
    Q_OBJECT

public:
    /// The device named `preferred` is chosen, if it turns up.
    Monitor(Board& board, const QString& preferred);

    bool isSearching() const { return m_isSearching; }
    const std::vector<DeviceInfo>& devices() const { return m_devices; }
    const QString& whyNoDevice() const { return m_whyNoDevice; }
    static QString nameOf(const DeviceInfo& device);

    /// These are null without a device.
    const DeviceInfo* device() const;
    Watched* watched();

    void choose(std::size_t device);

    /// For every step of a drag. It takes hold at once, but only setCap stores it.
    void applyCap(Cap cap);
    void setCap(Cap cap);

    /// Takes in the dispatches, readings and caps since the last call.
    void collect();
    std::uint64_t lost() const { return m_feed.lost(); }

signals:
    void deviceChanged();
    void capChanged(leash::Cap cap);
    void collected();
    void failed(const QString& message);

private:
    void adopt(std::vector<DeviceInfo> devices, const QString& preferred);
    void changeCap(void (Board::*change)(const std::optional<std::string>&, Cap), Cap cap);
    void readCaps();

    Board& m_board;
    DispatchFeed m_feed;
    SensorThread m_sensors;
    bool m_isSearching = true;
    QString m_whyNoDevice;
    std::vector<DeviceInfo> m_devices;
    std::size_t m_chosen = 0;
    std::map<std::string, Watched> m_watched; // by key, which two devices can share
};

} // namespace leash::ui
