#pragma once

#include "ui/jobs/JobModel.h"

namespace leash::ui {

/// Opens a control for the job's own cap at `position` on the screen. It goes when the job ends.
void popUpJobCap(QWidget* owner, JobModel& jobs, const JobView& job, QPoint position);

} // namespace leash::ui
