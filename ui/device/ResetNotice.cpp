#include "ui/device/ResetNotice.h"

#include "ui/base/Widgets.h"
#include "ui/desktop/Notification.h"

#include <QTime>

namespace leash::ui {

QString announceReset(const CardInfo& card, const Reset& reset, const JobModel& jobs)
{
    QStringList running;
    for (const auto id : reset.jobs) {
        const auto* job = jobs.find(id);
        running << QObject::tr("job %1").arg(numberOf(id))
                + (job ? " (" + qtText(job->record.request.name()) + ')' : "");
    }
    const auto title = QObject::tr("%1 was reset at %2").arg(qtText(card.name), QTime::currentTime().toString());
    const auto body = capitalized(qtText(reset.cause)) + ". "
        + (running.empty() ? QObject::tr("None of your jobs was running on it.")
                           : QObject::tr("Running on it: %1.").arg(running.join(", ")));

    notifyDesktop(title, body);
    return title + ". " + body;
}

} // namespace leash::ui
