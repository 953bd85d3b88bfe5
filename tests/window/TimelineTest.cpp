#include "core/timeline/Timeline.h"

#include <gtest/gtest.h>

#include <malloc.h>

namespace leash {
namespace {

constexpr JobId firstJob{1};
constexpr JobId secondJob{2};

/// Soon after boot, so that the longer zooms reach back before the clock's zero.
constexpr Instant origin(30s);

DispatchRecord dispatch(JobId job, Instant start, Duration length)
{
    return {.job = job, .span = {start, start + length}, .charged = length};
}

/// Dispatches of 2 ms, one in every `period`.
void runSteadily(Timeline& timeline, JobId job, Span span, Duration period)
{
    for (auto time = span.start; time < span.end; time += period)
        timeline.add(dispatch(job, time, 2ms));
}

TEST(Timeline, OneSpikeSurvivesEveryZoomAndWidth)
{
    Timeline timeline;
    runSteadily(timeline, firstJob, {origin, origin + 8s}, 4ms);
    timeline.add(dispatch(firstJob, origin + 3s, 90ms));
    for (int tick = 0; tick < 32; ++tick)
        timeline.add(origin + tick * 250ms, Reading{.powerW = tick == 13 ? 300 : 50});

    for (const auto zoom : Timeline::zooms) {
        for (const int width : {7, 100, 2000}) {
            Duration longest{};
            double mostPower = 0;
            std::uint64_t count = 0;
            const auto columns = timeline.columns(zoom, origin + 9s, width);
            for (const auto& column : columns) {
                longest = std::max(longest, column.latencies.quantile(1).value_or(0ns));
                mostPower = std::max(mostPower, column.gauge(Gauge::Power).value_or(Extremes{}).high);
                count += column.latencies.count();
            }
            EXPECT_LE(columns.size(), width + 2U);
            EXPECT_NEAR(toMilliseconds(longest), 90, 1);
            EXPECT_EQ(mostPower, 300);
            EXPECT_EQ(count, 2001U);
        }
    }
}

TEST(Timeline, AMissingReadingIsAGapAndZeroIsNot)
{
    Timeline timeline;
    for (auto time = 0ms; time <= 9s; time += 250ms)
        timeline.add(origin + time, Reading{.fanRpm = time > 3s && time < 6s ? std::nullopt : std::optional(0.0)});

    for (const auto& column : timeline.columns(9s, origin + 9s, 500)) {
        const auto time = column.span.start - origin;
        EXPECT_EQ(column.gauge(Gauge::Fan).has_value(), time <= 3s || time >= 6s) << toSeconds(time);
        EXPECT_FALSE(column.gauge(Gauge::Power));
    }
}

TEST(Timeline, ReadingsAreNotJoinedAcrossASilence)
{
    Timeline timeline;
    timeline.add(origin, Reading{.powerW = 10});
    timeline.add(origin + 8s, Reading{.powerW = 20});
    const auto hasPower = [](const Column& column) { return column.gauge(Gauge::Power).has_value(); };
    EXPECT_EQ(std::ranges::count_if(timeline.columns(10s, origin + 9s, 500), hasPower), 2);
}

TEST(Timeline, SharesAreKeptByJobUpToTheNewestColumn)
{
    Timeline timeline;
    const auto now = origin + 61s;
    runSteadily(timeline, firstJob, {origin, now}, 10ms);
    runSteadily(timeline, secondJob, {origin + 2ms, now}, 20ms);

    EXPECT_NEAR(timeline.share(now), 0.3, 0.005);
    for (const auto zoom : Timeline::zooms) {
        const auto shares = timeline.columns(zoom, now, 500).back().shares;
        EXPECT_NEAR(shares.at(firstJob), 0.2, 0.005);
        EXPECT_NEAR(shares.at(secondJob), 0.1, 0.005);
    }
    EXPECT_EQ(timeline.share(now + 2s), 0);
}

TEST(Timeline, ALongDispatchIsSpreadOverItsTimeAndCountedOnce)
{
    Timeline timeline;
    timeline.add(dispatch(firstJob, origin, 4s));
    EXPECT_NEAR(timeline.share(origin + 3s), 1, 0.001);
    EXPECT_EQ(timeline.latencies(10s, origin + 5s).count(), 1U);
}

TEST(Timeline, ARecordThatIsTooOldDoesNotDisplaceNewerOnes)
{
    Timeline timeline;
    runSteadily(timeline, firstJob, {origin + 60s, origin + 70s}, 10ms);
    runSteadily(timeline, secondJob, {origin, origin + 20s}, 10ms);
    EXPECT_EQ(timeline.latencies(10s, origin + 70s).count(), 1000U);
    EXPECT_EQ(timeline.latencies(10min, origin + 70s).count(), 3000U);
}

TEST(Timeline, ADragLeavesOneMarker)
{
    Timeline timeline;
    for (int step = 0; step <= 30; ++step)
        timeline.add(origin + step * 20ms, Cap::nearest(70 - step));
    timeline.add(origin + 5s, Cap::off());

    ASSERT_EQ(timeline.capChanges().size(), 2U);
    EXPECT_EQ(timeline.capChanges().front().from, Cap::nearest(70));
    EXPECT_EQ(timeline.capChanges().front().to, Cap::nearest(40));
    EXPECT_EQ(timeline.capChanges().back().to, Cap::off());
}

TEST(Timeline, StopsGrowingAfterAnHour)
{
    Timeline timeline;
    const auto heapAfterHour = [&](int hour) {
        for (auto time = origin + hour * 1h; time < origin + (hour + 1) * 1h; time += 1s) {
            timeline.add(dispatch(JobId(time.time_since_epoch() / 1min), time, 2ms));
            timeline.add(time, Reading{.busyPercent = 50});
            timeline.add(time, time.time_since_epoch() % 2s == 0s ? Cap::off() : Cap::initial());
        }
        return static_cast<double>(mallinfo2().uordblks);
    };
    heapAfterHour(0);
    const auto settled = heapAfterHour(1);
    heapAfterHour(2);
    EXPECT_NEAR(heapAfterHour(3), settled, 16384);
    EXPECT_EQ(timeline.capChanges().size(), Timeline::capChangesKept);
}

TEST(LatencyBins, QuantilesAreGoodToOnePercent)
{
    LatencyBins bins;
    EXPECT_FALSE(bins.quantile(0.5));
    for (int i = 1000; i > 0; --i)
        bins.add(i * 10us);
    EXPECT_NEAR(toMilliseconds(*bins.quantile(0.5)), 5, 0.05);
    EXPECT_NEAR(toMilliseconds(*bins.quantile(0.99)), 9.9, 0.1);
}

} // namespace
} // namespace leash
