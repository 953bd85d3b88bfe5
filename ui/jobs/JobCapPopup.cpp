#include "ui/jobs/JobCapPopup.h"

#include "ui/base/Widgets.h"
#include "ui/device/CapControl.h"

#include <QtWidgets>

namespace leash::ui {

void popUpJobCap(QWidget* owner, JobModel& jobs, const JobView& job, QPoint position)
{
    auto* control = new CapControl("ownCap");
    control->setMinimumWidth(control->fontMetrics().height() * 32);
    control->display(job.cap, job.capInForce);
    auto* body = new Tile;
    auto* column = new QVBoxLayout(body);
    const auto name = body->fontMetrics().elidedText(qtText(job.record.request.name()), Qt::ElideMiddle, 300);
    column->addWidget(Label::heading(JobModel::tr("Cap for %1 alone").arg(name)));
    column->addWidget(control);

    // A menu keeps itself on the screen, and closes on Escape or a click elsewhere.
    auto* popup = new QMenu(owner);
    popup->setAttribute(Qt::WA_DeleteOnClose);
    auto* holder = new QWidgetAction(popup);
    holder->setDefaultWidget(body);
    popup->addAction(holder);

    const auto id = job.id();
    for (const auto signal : {&CapControl::dragged, &CapControl::chosen})
        QObject::connect(control, signal, &jobs, [&jobs, id](Cap cap) { jobs.setCap(id, cap); });
    QObject::connect(&jobs, &JobModel::refreshed, popup, [&jobs, id, popup, control] {
        const auto* now = jobs.find(id);
        if (!now || now->stage == Stage::Ended)
            popup->close();
        else if (!jobs.isChangingCaps())
            control->display(now->cap, now->capInForce);
    });
    popup->popup(position);
    control->setFocus();
}

} // namespace leash::ui
