#pragma once

#include "ui/jobs/JobModel.h"

#include <QAction>

namespace leash::ui {

/// While it is checked, tells the desktop when a job ends that took long enough for the user to have turned away.
class EndNotifier : public QAction {
    Q_OBJECT

public:
    EndNotifier(const JobModel& jobs, QObject* owner);

signals:
    void notified(const QString& title, const QString& body);

private:
    void noteEnd(const JobView& job);
};

} // namespace leash::ui
