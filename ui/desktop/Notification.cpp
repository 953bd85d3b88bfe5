#include "ui/desktop/Notification.h"

#include <QDBusConnection>
#include <QDBusMessage>
#include <QGuiApplication>

namespace leash::ui {

void notifyDesktop(const QString& title, const QString& body)
{
    auto call = QDBusMessage::createMethodCall("org.freedesktop.Notifications", "/org/freedesktop/Notifications",
                                               "org.freedesktop.Notifications", "Notify");
    // The body, unlike the title, is markup.
    call << "GPU Leash" << 0U << QGuiApplication::desktopFileName() << title << body.toHtmlEscaped() << QStringList()
         << QVariantMap() << -1;
    QDBusConnection::sessionBus().send(call);
}

} // namespace leash::ui
