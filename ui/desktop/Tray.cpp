#include "ui/desktop/Tray.h"

#include "core/base/Text.h"
#include "ui/base/Widgets.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

/// In colours of its own, since a panel's have nothing to do with the window's.
QIcon trayIconOf(const QString& text, bool isBusy)
{
    constexpr int side = 64;
    QPixmap pixmap(side, side);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(isBusy ? QColor(0x1766c9) : QColor(0x5c6470));
    painter.drawRoundedRect(pixmap.rect().adjusted(1, 1, -1, -1), 12, 12);
    auto font = scaledFont(1, QFont::Bold);
    font.setPixelSize(text.size() > 2 ? 32 : 42);
    painter.setFont(font);
    painter.setPen(Qt::white);
    painter.drawText(pixmap.rect(), Qt::AlignCenter, text);
    return pixmap;
}

} // namespace

Tray::Tray(Monitor& monitor, const JobModel& jobs, QAction* pauseAll)
    : m_monitor(monitor)
    , m_jobs(jobs)
{
    m_menu.addAction(tr("&Show the window"), this, &Tray::windowWanted);
    m_menu.addSeparator();
    for (const auto cap : {Cap::nearest(10), Cap::nearest(25), Cap::nearest(50), Cap::nearest(75), Cap::initial(),
                           Cap::off(), Cap::automatic()}) {
        m_presets[cap] = m_menu.addAction(tr("Cap %1").arg(qtText(cap.text())), this, [this, cap] {
            m_monitor.setCap(cap);
            refresh();
        });
        m_presets[cap]->setCheckable(true);
    }
    m_menu.addSeparator();
    m_menu.addAction(pauseAll);
    m_menu.addAction(tr("&Quit"), this, &Tray::quitWanted);
    setContextMenu(&m_menu);

    connect(this, &QSystemTrayIcon::activated, this, [this](ActivationReason reason) {
        if (reason == Trigger)
            emit windowWanted();
    });
    connect(&monitor, &Monitor::deviceChanged, this, &Tray::refresh);
    connect(&monitor, &Monitor::capChanged, this, &Tray::refresh);
    connect(&jobs, &JobModel::refreshed, this, &Tray::refresh);
    refresh();
}

void Tray::refresh()
{
    const auto* device = m_monitor.device();
    const auto cap = device ? std::optional(m_monitor.watched()->cap) : std::nullopt;
    for (const auto& [preset, action] : m_presets) {
        action->setEnabled(cap.has_value());
        action->setChecked(cap == preset);
    }

    const auto live =
        std::ranges::count_if(m_jobs.jobs(), [](const JobView& job) { return job.stage != Stage::Ended; });
    const auto text = cap ? qtText(fmt::format("GPU Leash: cap {}, {}{}", cap->text(), formatCount(live, "job", "jobs"),
                                               m_jobs.areAllHeld() ? ", paused" : ""))
                          : "GPU Leash";
    // Every change goes to the panel over D-Bus.
    if (text == toolTip())
        return;
    setToolTip(text);
    const auto face = !cap ? noValue()
        : cap->isAuto()    ? tr("A")
        : cap->isOff()     ? tr("off")
                           : QString::number(cap->percent(), 'f', 0);
    setIcon(trayIconOf(face, live > 0 && !m_jobs.areAllHeld()));
}

} // namespace leash::ui
