#pragma once

#include "core/base/Time.h"

#include <ctime>

namespace leash::ui {

inline Duration cpuTime(clockid_t clock)
{
    timespec time{};
    clock_gettime(clock, &time);
    return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

} // namespace leash::ui
