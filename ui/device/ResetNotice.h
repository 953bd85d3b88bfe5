#pragma once

#include "core/monitor/sensors/Card.h"
#include "ui/jobs/JobModel.h"

namespace leash::ui {

/// Tells the desktop of a reset, since the window may be hidden, and returns what it said.
QString announceReset(const CardInfo& card, const Reset& reset, const JobModel& jobs);

} // namespace leash::ui
