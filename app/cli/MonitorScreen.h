#pragma once

#include "app/cli/MonitorPicture.h"

namespace leash::cli {

/// The whole terminal, for as long as this lasts. The terminal is left as it was, also after Ctrl+C or Ctrl+Z.
class MonitorScreen {
public:
    /// Null if the terminal cannot move its cursor.
    static std::unique_ptr<MonitorScreen> open();
    ~MonitorScreen();

    void show(MonitorSample sample);

    /// Scrolls and follows the terminal's size meanwhile. Returns false as soon as the user wants to leave.
    bool waitUntil(Instant time);

private:
    void draw();

    MonitorPicture m_picture;
    bool m_hasSample = false;
    int m_firstLine = 0;
};

} // namespace leash::cli
