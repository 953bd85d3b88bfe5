#include "ui/history/Replay.h"

namespace leash::ui {
namespace {

Reading readingOf(const history::Sample& sample)
{
    Reading reading{.busyPercent = sample.busyPercent,
                    .vramUsedBytes = sample.vramUsedBytes,
                    .powerW = sample.powerW,
                    .clockMhz = sample.clockMhz,
                    .fanRpm = sample.fanRpm,
                    .othersPercent = sample.othersPercent};
    if (sample.temperatureC)
        reading.temperaturesC["edge"] = *sample.temperatureC;
    if (sample.wasReset)
        reading.reset.emplace();
    return reading;
}

} // namespace

Replay Replay::of(const history::Recording& recording)
{
    const auto& job = recording.job;
    const Span span{{}, Instant(std::max<Duration>({job.length, job.times().wall, 1ms}))};
    const auto timeline =
        std::make_shared<Timeline>(2 * span.length(), history::samplePeriod * recording.samples.stride);

    for (std::size_t index = 0; index < recording.phases.size(); ++index)
        timeline->add(JobPhase{job.id, recording.phases[index].phase, recording.spanOfPhase(index)});
    for (const auto& group : recording.dispatches.items) {
        if (group.count == 1)
            timeline->add(group.longest);
        else
            timeline->add(group.longest, group.span, {group.busy, group.charged, group.waited});
    }
    const auto& samples = recording.samples.items;
    for (const auto& sample : samples) {
        timeline->add(sample.time, readingOf(sample));
        timeline->add(sample.time, sample.setting, sample.inForce);
    }
    if (!samples.empty())
        timeline->add(span.end, samples.back().setting, samples.back().inForce);
    return {timeline, span};
}

} // namespace leash::ui
