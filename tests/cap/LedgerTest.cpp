#include "core/cap/ledger/Ledger.h"
#include "core/cap/board/BoardLayout.h"
#include "core/cap/board/SharedRing.h"
#include "core/cap/ledger/DispatchTimer.h"
#include "core/cap/ledger/LatencyHistogram.h"

#include <gmock/gmock.h>

#include <sys/mman.h>
#include <thread>

namespace leash {
namespace {

/// Jobs that always want more, on a device that runs one dispatch at a time. Returns each one's share.
std::vector<double> simulate(Ledger& ledger, Instant& now, const std::vector<Duration>& lengths, Duration duration)
{
    std::vector<Instant> wakes(lengths.size(), now);
    std::vector<double> shares(lengths.size());
    for (const auto end = now + duration; now < end;) {
        const std::size_t job = std::ranges::min_element(wakes) - wakes.begin();
        now = std::max(now, wakes[job]) + 30us;
        const auto answer =
            ledger.reserve(now, {job, lengths[job], lengths[job], false, ledger.lastTurnOf(job) == Instant{}});
        if (answer.reservation) {
            const Span span{now, now + lengths[job]};
            now = span.end;
            ledger.settle(now, {job}, *answer.reservation, span.start, Usage::throughout(span));
            shares[job] += toSeconds(lengths[job]) / toSeconds(duration);
        }
        wakes[job] = answer.reservation ? now : answer.askAgain;
    }
    return shares;
}

struct LedgerTest : testing::Test {
    Ledger ledger;
    Instant now{1h};
};

TEST_F(LedgerTest, HoldsEveryCap)
{
    for (const int percent : {1, 5, 25, 50, 75, 90}) {
        ledger.setCap(now, Cap::nearest(percent));
        EXPECT_NEAR(simulate(ledger, now, {2ms}, 20s)[0] * 100, percent, 0.1);
    }
}

TEST_F(LedgerTest, SharesEquallyWhateverTheDispatchLengths)
{
    ledger.setCap(now, Cap::nearest(60));
    for (const double share : simulate(ledger, now, {1ms, 2ms, 8ms}, 20s))
        EXPECT_NEAR(share, 0.2, 0.01);
}

TEST_F(LedgerTest, SavesNoMoreInAPauseThanATenthOfASecondAllows)
{
    ledger.setCap(now, Cap::nearest(10));
    now += 1h;
    EXPECT_LT(simulate(ledger, now, {2ms}, 200ms)[0], 0.13) << "and nothing from before a job began";
    now += 1h;
    EXPECT_NEAR(simulate(ledger, now, {2ms}, 1s)[0], 0.113, 0.002);
}

TEST_F(LedgerTest, ANewCapHoldsAtOnce)
{
    ledger.setCap(now, Cap::nearest(1));
    simulate(ledger, now, {2ms}, 5s);
    ledger.setCap(now, Cap::nearest(80));
    EXPECT_NEAR(simulate(ledger, now, {2ms}, 100ms)[0], 0.8, 0.05);
}

TEST_F(LedgerTest, ThePauseInWhichTheCapIsLoweredIsOneOfTheNewCap)
{
    for (const auto intoPause : {0us, 500us, 1900us}) {
        ledger.setCap(now, Cap::nearest(50));
        simulate(ledger, now, {2ms}, 1s);
        auto answer = ledger.reserve(now, {0, 2ms, 2ms});
        for (; !answer.reservation; answer = ledger.reserve(now, {0, 2ms, 2ms}))
            now = answer.askAgain;
        const Span last{now, now + 2ms};
        ledger.settle(last.end, {}, *answer.reservation, last.start, Usage::throughout(last));

        now = last.end + intoPause;
        ledger.setCap(now, Cap::nearest(1));
        EXPECT_NEAR(toMilliseconds(ledger.reserve(now, {0, 2ms, 2ms}).askAgain - last.start), 200, 3);
    }
}

TEST_F(LedgerTest, LoweringTheCapDoesNotBringBackOldDebt)
{
    ledger.setCap(now, Cap::nearest(50));
    simulate(ledger, now, {1s}, 5s);
    ledger.setCap(now += 1h, Cap::nearest(1));
    EXPECT_TRUE(ledger.reserve(now, {0, 2ms, 2ms}).reservation);
}

TEST_F(LedgerTest, AWaiterThatNeverComesBackIsPassedOver)
{
    ledger.setCap(now, Cap::nearest(50));
    ledger.reserve(now, {0, 10ms, 2ms});
    ASSERT_FALSE(ledger.reserve(now, {1, 2ms, 2ms}).reservation);
    EXPECT_NEAR(simulate(ledger, now, {2ms}, 5s)[0], 0.5, 0.01);
}

TEST_F(LedgerTest, ALongDispatchIsPaidForWithAPause)
{
    ledger.setCap(now, Cap::nearest(25));
    const auto answer = ledger.reserve(now, {.isFirst = true});
    ledger.settle(now + 1s, {}, answer.reservation.value(), now, Usage::throughout({now, now + 1s}));
    EXPECT_NEAR(toSeconds(ledger.reserve(now + 1s, {0, 0ms, 0ms}).askAgain - now), 4, 0.001);
}

TEST(BusyTime, CountsOverlapsOnce)
{
    const Instant start{1h};
    BusyTime busy;
    EXPECT_EQ(busy.add(Usage::throughout({start + 2ms, start + 4ms})), 2ms);
    EXPECT_EQ(busy.add(Usage::throughout({start + 6ms, start + 7ms})), 1ms);
    EXPECT_EQ(busy.add(Usage::throughout({start, start + 8ms})), 5ms);
}

TEST(BusyTime, BatchesWithGapsAddUpUntilTheDeviceIsFull)
{
    const Usage batch{{Instant{1h}, Instant{1h + 8ms}}, 3ms};
    BusyTime busy;
    for (const Duration fresh : {3ms, 3ms, 2ms, 0ms})
        EXPECT_EQ(busy.add(batch), fresh);
}

TEST(BusyTime, ALongDispatchIsNotChargedForTheManyWithinIt)
{
    const Instant start{1h};
    BusyTime busy;
    for (auto time = start; time < start + 1s; time += 1ms)
        EXPECT_EQ(busy.add(Usage::throughout({time, time + 600us})), 600us);
    EXPECT_NEAR(toMilliseconds(busy.add(Usage::throughout({start, start + 1s}))), 400, 5);
}

TEST(DispatchTimer, LeavesOutACompileStall)
{
    const Instant sent{1h};
    DispatchTimer timer;
    EXPECT_EQ(timer.place({sent, sent + 250ms, sent + 253ms}, {{5s, 5250ms, 5252ms}}).length(), 2ms);
}

TEST(DispatchTimer, BelievesAClockThatBeginsAtZeroButNotOneThatStaysThere)
{
    const Instant sent{1h};
    EXPECT_EQ(DispatchTimer().place({sent, sent, sent + 800ms}, {{0ns, 0ns, 2ms}}).length(), 2ms);
    EXPECT_EQ(DispatchTimer().place({sent, sent, sent + 800ms}, {{0ns, 0ns, 0ns}}).length(), 800ms);
}

TEST(DispatchTimer, TurnsToTheHostClockWhenTimesAreConstant)
{
    DispatchTimer timer;
    Span span;
    for (Instant sent{1h}; sent < Instant{1h + 100ms}; sent += 10ms)
        span = timer.place({sent, sent + 4ms, sent + 5ms}, {{0ns, 2ns, 3ns}});
    EXPECT_TRUE(timer.usesHostClock());
    EXPECT_EQ(span.length(), 5ms);
}

TEST(LatencyHistogram, QuantilesAreGoodToAPercent)
{
    LatencyHistogram histogram;
    for (int i = 1; i <= 1000; ++i)
        histogram.add(i * 10us);
    EXPECT_NEAR(toMilliseconds(histogram.quantile(0.5)), 5, 0.05);
    EXPECT_NEAR(toMilliseconds(histogram.quantile(0.99)), 9.9, 0.1);
    EXPECT_EQ(histogram.longest(), 10ms);
}

TEST(BoardLock, OneThatIsTakenIsNoErrorButOneThatIsRefusedNamesTheCause)
{
    const FileDescriptor holder(memfd_create("board", MFD_CLOEXEC));
    const auto openedAgain = [&](int access) {
        return FileDescriptor(open(("/proc/self/fd/" + std::to_string(holder.number())).c_str(), access | O_CLOEXEC));
    };
    ASSERT_TRUE(tryLock(holder, 0, F_WRLCK));
    EXPECT_FALSE(tryLock(openedAgain(O_RDWR), 0, F_WRLCK));
    EXPECT_THAT([&] { tryLock(openedAgain(O_RDONLY), 1, F_WRLCK); },
                testing::ThrowsMessage<std::exception>(testing::HasSubstr("cannot lock the board: Bad file")));
}

TEST(SharedValue, LosesNoUpdateBetweenWriters)
{
    SharedValue<std::array<int, 40>, 4> shared{};
    std::vector<std::jthread> writers;
    writers.reserve(4);
    for (std::size_t writer = 0; writer < 4; ++writer) {
        writers.emplace_back([&, writer] {
            for (int i = 0; i < 5000; ++i)
                shared.update(writer, [](auto& value) { value.fill(value.back() + 1); });
        });
    }
    writers.clear();
    EXPECT_EQ(shared.load().front(), 20000);
}

TEST(SharedRing, CountsWhatItOverwrites)
{
    SharedRing<int, 8> ring{};
    for (int i = 0; i < 20; ++i)
        ring.push(i);
    std::uint64_t cursor = 0;
    const auto batch = ring.read(cursor);
    EXPECT_EQ(batch.records, (std::vector{13, 14, 15, 16, 17, 18, 19}));
    EXPECT_EQ(batch.lost, 13);
}

} // namespace
} // namespace leash
