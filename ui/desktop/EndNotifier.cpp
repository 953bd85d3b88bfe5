#include "ui/desktop/EndNotifier.h"

#include "ui/base/Widgets.h"
#include "ui/desktop/Notification.h"

namespace leash::ui {

EndNotifier::EndNotifier(const JobModel& jobs, QObject* owner)
    : QAction(tr("&Notify when a long job ends"), owner)
{
    setCheckable(true);
    connect(&jobs, &JobModel::ended, this, &EndNotifier::noteEnd);
    connect(this, &EndNotifier::notified, this, notifyDesktop);
}

void EndNotifier::noteEnd(const JobView& job)
{
    constexpr Duration longJob = 10s;
    constexpr qsizetype longestBody = 200;
    const auto& report = job.record.report;
    if (!isChecked() || !report || report->wall < longJob || report->exitStatus == ExitStatus::Cancelled)
        return;
    const auto took = fmt::format("Job {} took {}.", numberOf(job.id()), formatDuration(report->wall));
    emit notified(qtText(fmt::format("{}: {}", job.record.request.name(), job.state())),
                  qtText(report->message.value_or(took)).left(longestBody));
}

} // namespace leash::ui
