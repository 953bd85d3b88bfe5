#include "core/monitor/timeline/Timeline.h"
#include "core/monitor/timeline/CardHistory.h"
#include "core/monitor/timeline/Shares.h"

#include <gtest/gtest.h>

#include <malloc.h>

#include <cmath>
#include <random>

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
        timeline.add(origin + tick * 250ms, Reading{.powerW = tick == 12 ? 300 : 50 + tick % 3});

    for (Duration reach = 100ms; reach < 1h; reach = scaled(reach, 1.7)) {
        for (const int width : {7, 100, 2000}) {
            const Span view{origin + 3s - reach, origin + 3s + reach};
            const auto columns = timeline.columns(view, width);
            Activity all{view};
            for (const auto& column : columns)
                all.add(column);
            EXPECT_LE(columns.size(), width + 2U);
            EXPECT_EQ(all.longest.value().span.length(), 90ms);
            EXPECT_NEAR(toMilliseconds(all.latencies.quantile(1).value()), 90, 1);
            EXPECT_TRUE(reach < 6s || all.latencies.count() == 2001);

            const auto line = timeline.series(Gauge::Power).trace(view, columns.front().span.length());
            EXPECT_LE(line.size(), 4 * columns.size() + 1);
            EXPECT_EQ(std::ranges::max(line, {}, &Series::Point::value).value, 300);
        }
    }
}

TEST(Timeline, ABurstKeepsItsPeakShareInAnHour)
{
    Timeline timeline;
    runSteadily(timeline, firstJob, {origin, origin + 600ms}, 2ms);
    const auto column = std::ranges::max(timeline.columns({origin - 30min, origin + 30min}, 500), {}, &Activity::share);
    EXPECT_LT(column.share(), 0.1);
    EXPECT_NEAR(column.peakShare, 1, 0.001);
}

TEST(Timeline, AnySpanAddsUpToWhatItsDispatchesDo)
{
    std::mt19937 random(1);
    const auto upTo = [&](Duration most) { return std::uniform_int_distribution<long>(0, most / 1us)(random) * 1us; };
    Timeline timeline;
    std::vector<DispatchRecord> records;
    for (auto time = origin; time < origin + 200s; time = records.back().span.end) {
        const auto waited = upTo(16ms);
        records.push_back(dispatch(random() % 2 ? firstJob : secondJob, time + waited, upTo(16ms)));
        records.back().waited = waited;
        timeline.add(records.back());
    }
    for (int trial = 0; trial < 50; ++trial) {
        const auto start = origin + upTo(200s);
        const Span span{start, start + upTo(trial % 2 ? 100s : 300ms)};
        Duration ran{};
        Duration waited{};
        std::uint64_t count = 0;
        for (const auto& record : records) {
            ran += overlapOf(record.span, span).length();
            waited += overlapOf(waitOf(record), span).length();
            count += record.span.end > span.start && record.span.end <= span.end ? 1 : 0;
        }
        const auto activity = timeline.activity(span);
        EXPECT_EQ(activity.span.length(), span.length());
        EXPECT_EQ(activity.total().ran, ran);
        EXPECT_EQ(activity.total().waited, waited);
        EXPECT_EQ(activity.latencies.count(), count);
    }
}

TEST(Timeline, HoursOfDispatchesKeepTheirSumsAndTheirLongest)
{
    Timeline timeline(3h);
    auto spike = dispatch(secondJob, origin + 1ms, 7ms);
    spike.piece.kernel = "stray";
    timeline.add(spike);
    runSteadily(timeline, firstJob, {origin + 10ms, origin + 3h}, 10ms);

    const Span start{origin, origin + 20ms};
    EXPECT_FALSE(timeline.dispatches(start, 100));
    EXPECT_EQ(timeline.columns(start, 500).at(0).longest.value().piece.kernel.str(), "stray");
    EXPECT_NEAR(timeline.activity(start).share(), 0.2, 0.15);
    EXPECT_EQ(timeline.activity({origin, origin + 3h}).latencies.count(), 3h / 10ms);
    EXPECT_EQ(timeline.dispatches({origin + 1h + 5ms, origin + 1h + 35ms}, 100).value().size(), 3U);
}

TEST(Timeline, AMissingReadingIsAGapAndZeroIsNot)
{
    Timeline timeline;
    for (auto time = 0ms; time <= 9s; time += 250ms)
        timeline.add(origin + time, Reading{.fanRpm = time > 3s && time < 6s ? std::nullopt : std::optional(0.0)});

    const auto& fan = timeline.series(Gauge::Fan);
    for (auto time = 0ms; time <= 9s; time += 50ms)
        EXPECT_EQ(fan.at(origin + time), time <= 3s || time >= 6s ? std::optional(0.0) : std::nullopt) << time.count();
    const auto isBreak = [](Series::Point point) { return std::isnan(point.value); };
    EXPECT_EQ(std::ranges::count_if(fan.trace({origin, origin + 9s}, Duration(1L << 40)), isBreak), 1);
    EXPECT_FALSE(timeline.series(Gauge::Power).mean({origin, origin + 9s}));
}

TEST(Timeline, ReadingsAreNotJoinedAcrossASilenceButACapHolds)
{
    Timeline timeline;
    timeline.add(origin, Cap::nearest(40));
    for (const auto& [time, watts] : {std::pair(0s, 10), {1s, 20}, {8s, 100}})
        timeline.add(origin + time, Reading{.powerW = watts});
    timeline.add(origin + 5s, Cap::nearest(60));
    EXPECT_FALSE(timeline.series(Gauge::Power).at(origin + 4s));
    EXPECT_EQ(timeline.series(Gauge::Power).mean({origin, origin + 9s}), 15);
    EXPECT_EQ(timeline.series(Gauge::CapPercent).mean({origin, origin + 10s}), 50);
}

TEST(Timeline, SharesAreKeptByJobUpToTheNewestColumn)
{
    Timeline timeline;
    const auto now = origin + 61s;
    runSteadily(timeline, firstJob, {origin, now}, 10ms);
    runSteadily(timeline, secondJob, {origin + 2ms, now}, 20ms);

    EXPECT_NEAR(timeline.share(now), 0.3, 0.005);
    for (const auto length : {10s, 60s}) {
        auto columns = timeline.columns({now - length, now}, 500);
        columns.back().span.end = now;
        const auto shares = sharesOf(columns, 5);
        EXPECT_NEAR(shares.at(firstJob).at(columns.size() - 1), 0.2, 0.005);
        EXPECT_NEAR(shares.at(secondJob).at(columns.size() - 1), 0.1, 0.005);
    }
    EXPECT_EQ(timeline.share(now + 2s), 0);
}

TEST(Timeline, APhaseLastsUntilTheJobsNextBegins)
{
    Timeline timeline;
    timeline.add(JobPhase{firstJob, Phase::Building, {origin, origin + 1s}});
    timeline.add(JobPhase{secondJob, Phase::Building, {origin, origin + 1s}});
    timeline.add(JobPhase{firstJob, Phase::Building, {origin, origin + 2s}});
    timeline.add(JobPhase{firstJob, Phase::Dispatching, {origin + 2050ms, origin + 3s}});
    const auto phases = timeline.phases({origin + 500ms, origin + 1h});
    ASSERT_EQ(phases.size(), 3U);
    EXPECT_EQ(phases[0].span.length(), 1550ms);
    EXPECT_EQ(phases[1].span.length(), 500ms);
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
    EXPECT_NEAR(heapAfterHour(3), settled, 65536);
    EXPECT_EQ(timeline.capChanges().size(), Timeline::eventsKept);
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

TEST(CardHistory, KeepsAnHourAndForgetsAProcessThatHasGone)
{
    CardHistory history;
    const Instant start(10h);
    for (auto time = start; time <= start + 2h; time += 1s) {
        Reading reading{.busyPercent = time.time_since_epoch() / 1s % 100, .throttling = std::set<Throttling>{}};
        if (time.time_since_epoch() % 1h > 10min && time.time_since_epoch() % 1h <= 20min)
            reading.throttling = {Throttling::Power};
        reading.processes = {{.pid = time < start + 90min ? 1 : 2, .busyPercent = 5}};
        history.add(time, reading, false);
    }
    ASSERT_EQ(history.tracks().size(), 1);
    EXPECT_FALSE(history.tracks()[0].values.at(start + 59min));
    EXPECT_EQ(history.tracks()[0].values.at(start + 7142s), 42);
    const auto steps = history.tracks()[0].values.steps({start + 1h, start + 2h}, 50);
    EXPECT_LE(steps.size(), 50);
    EXPECT_EQ(std::ranges::max(steps, {}, &Trend::Step::most).most, 99);
    EXPECT_LT(std::ranges::max(steps, {}, &Trend::Step::mean).mean(), 70);
    ASSERT_EQ(history.throttled().size(), 1);
    EXPECT_EQ(history.throttled()[0].length(), 10min);
    EXPECT_EQ(history.process(1), nullptr);
    EXPECT_EQ(history.process(2)->load.at(start + 100min), 5);
}

} // namespace
} // namespace leash
