#include "ui/device/ResetNotice.h"

#include "ui/base/Widgets.h"

#include <QDBusConnection>
#include <QDBusMessage>
#include <QTime>

namespace leash::ui {

QString announceReset(const CardInfo& card, const Reset& reset, const JobModel& jobs)
{
    QStringList running;
    for (const auto id : reset.jobs) {
        const auto row = jobs.rowOf(id);
        running << QObject::tr("job %1").arg(numberOf(id))
                + (row ? " (" + qtText(jobs.jobs().at(*row).record.request.name()) + ')' : "");
    }
    const auto title = QObject::tr("%1 was reset at %2").arg(qtText(card.name), QTime::currentTime().toString());
    const auto body = capitalized(qtText(reset.cause)) + ". "
        + (running.empty() ? QObject::tr("None of your jobs was running on it.")
                           : QObject::tr("Running on it: %1.").arg(running.join(", ")));

    // The body, unlike the title, is markup.
    auto call = QDBusMessage::createMethodCall("org.freedesktop.Notifications", "/org/freedesktop/Notifications",
                                               "org.freedesktop.Notifications", "Notify");
    call << "GPU Leash" << 0U << "gpuleash" << title << body.toHtmlEscaped() << QStringList() << QVariantMap() << -1;
    QDBusConnection::sessionBus().send(call);
    return title + ". " + body;
}

} // namespace leash::ui
