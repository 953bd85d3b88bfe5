#pragma once

#include "core/base/DeviceInfo.h"
#include "core/monitor/sensors/Telemetry.h"

namespace leash {

/// What a bug report needs to say of a machine: its system, devices and cards. It leaves out their processes.
Json describeMachine(const std::vector<DeviceInfo>& devices, const std::vector<CardSample>& cards);

/// Takes the user's folders, the user's name and the machine's out of every text in it.
Json withoutPersonalData(Json report);

} // namespace leash
