#include "core/monitor/timeline/Shares.h"

#include <utility>

namespace leash {

std::map<JobId, ShareCurve> sharesOf(const std::vector<Activity>& columns, std::size_t radius)
{
    std::map<JobId, ShareCurve> curves; // of seconds, to begin with
    for (std::size_t column = 0; column < columns.size(); ++column) {
        for (const auto& [job, times] : columns[column].jobs) {
            auto& curve = curves.try_emplace(job, ShareCurve{column}).first->second;
            curve.shares.resize(column - curve.firstColumn);
            curve.shares.push_back(toSeconds(times.charged));
        }
    }

    radius = std::min(radius, (columns.size() - 1) / 2);
    for (auto& [job, curve] : curves) {
        const auto seconds = std::exchange(curve, {});
        curve.firstColumn = seconds.firstColumn - std::min(seconds.firstColumn, 2 * radius + 1);
        const auto end = std::min(seconds.firstColumn + seconds.shares.size() + 2 * radius + 1, columns.size());
        for (auto column = curve.firstColumn; column < end; ++column) {
            const auto first = std::clamp(column, radius, columns.size() - 1 - radius) - radius;
            double ours = 0;
            double all = 0;
            for (std::size_t i = 0; i <= 2 * radius; ++i) {
                // The weights are a triangle. Equal ones would beat against the rhythm of dispatch and pause.
                const auto weight = static_cast<double>(std::min(i, 2 * radius - i) + 1);
                ours += weight * seconds.at(first + i);
                all += weight * toSeconds(columns[first + i].span.length());
            }
            curve.shares.push_back(std::min(ours / all, 1.0));
        }
    }
    return curves;
}

} // namespace leash
