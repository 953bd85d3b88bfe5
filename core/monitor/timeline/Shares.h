#pragma once

#include "core/monitor/timeline/Activity.h"

namespace leash {

/// One job's share, from 0 to 1, in a run of columns. It is zero in all others.
struct ShareCurve {
    std::size_t firstColumn = 0;
    std::vector<double> shares;

    double at(std::size_t column) const
    {
        return column >= firstColumn && column - firstColumn < shares.size() ? shares[column - firstColumn] : 0;
    }
};

/// At any instant the device is either ours or not, so a share is a mean: here, over the columns within `radius` of
/// each. Near either end it is the nearest that has all of them.
std::map<JobId, ShareCurve> sharesOf(const std::vector<Activity>& columns, std::size_t radius);

} // namespace leash
