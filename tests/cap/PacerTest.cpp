#include "tests/cap/SimulatedPrograms.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

namespace leash::test {
namespace {

using Step = SimulatedPrograms::Step;
using Script = SimulatedPrograms::Script;

constexpr Duration tinyCost = 2us;
constexpr JobId firstJob{1};
constexpr JobId secondJob{2};

Script always(Step step)
{
    return [step](std::uint64_t, std::mt19937&) { return step; };
}

/// Tiny launches, but for those that `isCostly` picks.
Script tinyUnless(const std::function<bool(std::uint64_t)>& isCostly, Duration cost, bool waits)
{
    return [=](std::uint64_t launch, std::mt19937&) {
        return Step{.cost = isCostly(launch) ? cost : tinyCost, .waits = waits, .worstCase = cost};
    };
}

Script inBursts(std::uint64_t launches, Step each, Duration pause, bool waits)
{
    return [=](std::uint64_t launch, std::mt19937&) {
        auto step = each;
        step.waits = waits && launch % launches == launches - 1;
        step.pause = launch % launches == launches - 1 ? pause : 0ns;
        return step;
    };
}

/// All of them would use over a third of the device.
std::map<std::string, Script> greedyScripts()
{
    std::map<std::string, Script> scripts{
        {"tiny", always({.cost = tinyCost, .worstCase = 100ns})},
        {"tiny, with a high bound", always({.cost = 3 * tinyCost})},
        {"transfers before each", always({.cost = 1ms, .transfer = 700us})},
        {"transfers between bursts",
         [](std::uint64_t launch, auto&) { return Step{.cost = 10us, .transfer = launch % 400 == 0 ? 5ms : 0ms}; }},
        {"bursts", inBursts(30, {.cost = 30us}, 1ms, true)},
        {"bursts without waits", inBursts(30, {.cost = 30us}, 2ms, false)},
        {"a costly one, then sleep", [](std::uint64_t launch, auto&) {
             return launch % 3 == 2 ? Step{.cost = 400us, .pause = 700us} : Step{.cost = tinyCost};
         }}};
    for (const bool waits : {false, true}) {
        const auto add = [&](const std::string& name, Script script) {
            scripts[name + (waits ? ", waiting" : "")] = std::move(script);
        };
        for (const Duration cost : {20us, 200us, 1500us})
            add("steady " + formatDuration(cost), always({.cost = cost, .waits = waits, .worstCase = cost}));
        add("unbounded", always({.cost = 3ms, .waits = waits, .worstCase = UncutLaunch::unbounded}));
        for (const std::uint64_t cheap : {50, 3000})
            add(fmt::format("a jump after {}", cheap), tinyUnless([=](auto n) { return n >= cheap; }, 2ms, waits));
        for (const std::uint64_t period : {2, 7, 100})
            add(fmt::format("one in {}", period), tinyUnless([=](auto n) { return n % period == 1; }, 1ms, waits));
        add("by turns, late", tinyUnless([](auto n) { return n > 3000 && n % 2 == 1; }, 400us, waits));
        add("in phases", tinyUnless([](auto n) { return n % 1500 >= 1400; }, 500us, waits));
        add("at random", [=](std::uint64_t, std::mt19937& random) {
            return Step{.cost = 1us * (1 << random() % 11), .waits = waits && random() % 3 == 0, .worstCase = 1ms};
        });
        add("by an argument", [=](std::uint64_t launch, auto&) {
            const Duration cost = launch / 500 % 2 ? 300us : tinyCost;
            return Step{.cost = cost, .waits = waits, .worstCase = cost};
        });
    }
    return scripts;
}

TEST(Pacer, HoldsTheCapAndChargesWhatIsUsedWhateverTheProgramDoes)
{
    for (const auto& [name, script] : greedyScripts()) {
        for (const int percent : {10, 25}) {
            SCOPED_TRACE(fmt::format("{} at cap {}", name, percent));
            SimulatedPrograms simulation;
            simulation.addThread(&simulation.addProcess(firstJob, Cap::nearest(percent)), script);
            const auto shares = simulation.run(2s);
            EXPECT_NEAR(shares.used, percent, 1.5);
            EXPECT_NEAR(shares.charged, shares.used, 1.5);
            EXPECT_LE(shares.worstError, 2 * SimulatedPrograms::slice);
        }
    }
}

TEST(Pacer, HoldsTheCapWhereNothingIsKnownOfTheKernels)
{
    for (const auto& [name, script] : greedyScripts()) {
        SCOPED_TRACE(name);
        SimulatedPrograms simulation;
        simulation.addThread(&simulation.addProcess(firstJob, Cap::nearest(20)), script).isOpaque = true;
        // Hundreds of launches are in flight when a steady cost jumps, and are paid for afterwards.
        const auto shares = simulation.run(name == "a jump after 3000" ? 5s : 1s);
        EXPECT_NEAR(shares.used, 20, 2);
        EXPECT_NEAR(shares.charged, shares.used, 2);
    }
}

TEST(Pacer, ChargesSmallReadsBetweenTinyLaunches)
{
    SimulatedPrograms simulation;
    simulation.addThread(&simulation.addProcess(firstJob, Cap::nearest(10)),
                         always({.cost = tinyCost, .waits = true, .reads = true, .worstCase = 100ns}));
    const auto shares = simulation.run(2s);
    EXPECT_NEAR(shares.used, 10, 1);
    EXPECT_NEAR(shares.charged, shares.used, 1);
}

TEST(Pacer, HoldsTheCapWhereOnlyWholeBatchesCanBeTimed)
{
    for (const auto& [name, script] : greedyScripts()) {
        SCOPED_TRACE(name);
        SimulatedPrograms simulation;
        simulation.addThread(&simulation.addProcess(firstJob, Cap::nearest(15)), script,
                             simulation.queueThatSubmitsOnFlush());
        const auto shares = simulation.run(2s);
        EXPECT_LT(shares.used, 16.5);
        // Each wait adds a round trip, which the host cannot tell from work.
        EXPECT_GT(shares.used, name.ends_with("waiting") ? 3 : 13.5);
    }
}

TEST(Pacer, TinyLaunchesAreSubmittedInLargeBatchesFromTheFirst)
{
    SimulatedPrograms simulation;
    const auto& thread = simulation.addThread(&simulation.addProcess(firstJob, Cap::off()), greedyScripts().at("tiny"),
                                              simulation.queueThatSubmitsOnFlush());
    simulation.run(10ms);
    EXPECT_GT(thread.launches, 2000);
    EXPECT_LT(simulation.submissions(), 10);
}

TEST(Pacer, LaunchesThatAreHeldBackOnTheirQueueArePacedToo)
{
    for (const auto* name : {"tiny", "steady 200 µs", "a jump after 3000", "one in 7"}) {
        SimulatedPrograms simulation;
        simulation.addThread(&simulation.addProcess(firstJob, Cap::nearest(20)), greedyScripts().at(name)).mayWait =
            false;
        EXPECT_NEAR(simulation.run(2s).used, 20, 1.5) << name;
    }
}

TEST(Pacer, ACostThatDropsIsNoLongerCharged)
{
    for (const bool waits : {false, true}) {
        SimulatedPrograms simulation;
        simulation.addThread(&simulation.addProcess(firstJob, Cap::nearest(10)),
                             tinyUnless([](auto launch) { return launch < 300; }, 300us, waits));
        const auto shares = simulation.run(2s);
        EXPECT_NEAR(shares.used, 10, 1);
        EXPECT_LE(shares.worstError, 2 * SimulatedPrograms::slice);
    }
}

TEST(Pacer, AProgramUnderItsCapIsNotSlowed)
{
    const std::vector<std::pair<Script, int>> cases{
        {always({.cost = tinyCost, .worstCase = 100ns}), 60},
        {always({.cost = tinyCost, .waits = true}), 25},
        {always({.cost = 200us, .waits = true, .pause = 900us}), 25},
        {inBursts(10, {.cost = 1500us}, 70ms, true), 25},
        {always({.cost = 30ms, .waits = true, .pause = 50ms}), 50},
        {inBursts(900, {.cost = tinyCost, .worstCase = 100ns}, 20ms, true), 10}};
    for (const auto& [script, percent] : cases) {
        SimulatedPrograms simulation(false);
        simulation.setDeviceCap(Cap::nearest(percent));
        const auto& native = simulation.addThread(nullptr, script);
        const auto& leashed = simulation.addThread(&simulation.addProcess(firstJob, Cap::nearest(percent)), script);
        simulation.run(1500ms);
        EXPECT_GT(static_cast<double>(leashed.launches) / static_cast<double>(native.launches), 0.94) << percent;
    }
}

TEST(Pacer, ALaunchOfANewSizeIsNoReasonToTimeAllOthers)
{
    LaunchPrice price;
    EXPECT_FALSE(price.add(100us, 50us));
    for (int launch = 0; launch < 8; ++launch)
        EXPECT_FALSE(price.add(400us, 200us));
    EXPECT_FALSE(price.add(25us, 10us));
    EXPECT_TRUE(price.add(400us, 900us));
}

TEST(Pacer, AThreadIsLetGoEverFurtherIfItsWorkNeverEnds)
{
    const Instant due{1h};
    Patience patience;
    const auto launchesLetAt = [&](Instant now) {
        int count = 0;
        while (count < 100 && !patience.lasts(now, due))
            ++count;
        return count;
    };
    EXPECT_EQ(launchesLetAt(due + 1s), 0);
    EXPECT_EQ(launchesLetAt(due + 2s), 1);
    EXPECT_EQ(launchesLetAt(due + 3s), 0);
    EXPECT_EQ(launchesLetAt(due + 4s), 4);

    // Work that ends long afterwards was merely long. Work that ends at once had been waiting for the thread.
    patience.noteEnd(due + 5s);
    EXPECT_EQ(launchesLetAt(due + 6s), 1);
    patience.noteEnd(due + 6s + 1ms);
    EXPECT_EQ(launchesLetAt(due), 100);
}

TEST(Pacer, AnyMixOfProcessesQueuesAndThreadsKeepsToTheCap)
{
    const auto scripts = greedyScripts();
    for (unsigned seed = 1; seed <= 12; ++seed) {
        std::mt19937 random(seed);
        SimulatedPrograms simulation(seed % 2 == 0, seed);
        const auto cap = Cap::nearest(10 + random() % 20);
        const bool isOneJob = seed % 3 == 0;
        if (!isOneJob)
            simulation.setDeviceCap(cap);
        std::string names;
        for (std::uint64_t number = 1; number <= 3; ++number) {
            auto& process = simulation.addProcess(JobId{isOneJob ? 1 : number}, isOneJob ? cap : Cap::off());
            std::shared_ptr<SimulatedPrograms::Queue> shared;
            for (int thread = 0; thread < 2; ++thread) {
                const auto& [name, script] = *std::next(scripts.begin(), random() % scripts.size());
                shared = simulation.addThread(&process, script, random() % 2 ? shared : nullptr).queue;
                names += name + "; ";
            }
        }
        const auto shares = simulation.run(2s);
        EXPECT_NEAR(shares.used, cap.percent(), 2) << seed << ": " << names;
        EXPECT_NEAR(shares.charged, shares.used, 2) << seed << ": " << names;
    }
}

TEST(Pacer, OverlapsWithoutACapLeaveNoDebt)
{
    const auto longLaunches = always({.cost = 90ms, .waits = true, .worstCase = UncutLaunch::unbounded});
    for (const bool isOfJob : {false, true}) {
        SimulatedPrograms simulation(false);
        for (int process = 0; process < 2; ++process) {
            auto& added = simulation.addProcess(firstJob, Cap::off());
            simulation.addThread(&added, longLaunches);
            simulation.addThread(&added, longLaunches);
        }
        EXPECT_NEAR(simulation.run(12s).charged, 100, 1);
        if (isOfJob)
            simulation.seatOf(firstJob).cap = Cap::nearest(50);
        else
            simulation.setDeviceCap(Cap::nearest(50));
        EXPECT_NEAR(simulation.run(10s).used, 50, 2);
        EXPECT_LT(simulation.longestIdle(), 200ms);
    }
}

TEST(Pacer, ALongLaunchIsNotChargedAtACapThatCameAtItsEnd)
{
    SimulatedPrograms simulation;
    simulation.addThread(&simulation.addProcess(firstJob, Cap::off()), [](std::uint64_t launch, auto&) {
        return Step{.cost = launch < 2 ? 5s : 1ms, .waits = true, .worstCase = UncutLaunch::unbounded};
    });
    simulation.run(9990ms);
    simulation.setDeviceCap(Cap::nearest(10));
    simulation.run(2s);
    EXPECT_LT(simulation.longestIdle(), 200ms);
}

TEST(Pacer, ALightJobDoesNotHoldAHeavyOneDownToItsOwnShare)
{
    for (const auto cap : {Cap::nearest(50), Cap::off()}) {
        SimulatedPrograms simulation;
        simulation.setDeviceCap(cap);
        simulation.addThread(
            &simulation.addProcess(firstJob, Cap::off()),
            always({.cost = 40us, .waits = true, .pause = 700us, .worstCase = UncutLaunch::unbounded}));
        simulation.addThread(&simulation.addProcess(secondJob, Cap::off()), always({.cost = 1500us}));
        EXPECT_GT(simulation.run(2s).used, 0.9 * cap.percent());
    }
}

TEST(Pacer, CapsNest)
{
    SimulatedPrograms simulation;
    const std::vector<OuterJob> outer{{firstJob, Cap::nearest(20)}};
    simulation.addThread(&simulation.addProcess(firstJob, outer[0].cap), always({.cost = 1ms}));
    const auto& inner =
        simulation.addThread(&simulation.addProcess(secondJob, Cap::off(), outer), always({.cost = 1ms}));
    EXPECT_NEAR(simulation.run(2s).used, 20, 0.5);

    simulation.seatOf(secondJob).cap = Cap::nearest(5);
    const auto before = inner.launches;
    EXPECT_NEAR(simulation.run(2s).used, 20, 0.5);
    EXPECT_LE(inner.launches - before, 105);

    simulation.seatOf(firstJob).paused = true;
    simulation.run(10ms);
    EXPECT_EQ(simulation.run(1s).used, 0);
}

TEST(Pacer, APauseHoldsEveryThreadOfAQueue)
{
    SimulatedPrograms simulation;
    auto& process = simulation.addProcess(firstJob, Cap::off());
    const auto tiny = always({.cost = tinyCost, .waits = true, .worstCase = 100ns});
    const auto queue = simulation.addThread(&process, tiny).queue;
    for (int thread = 0; thread < 7; ++thread)
        simulation.addThread(&process, tiny, queue);
    simulation.run(50ms);
    simulation.seatOf(firstJob).paused = true;
    simulation.run(100us);
    EXPECT_EQ(simulation.run(200ms).used, 0);
    simulation.seatOf(firstJob).paused = false;
    EXPECT_GT(simulation.run(50ms).used, 10);
}

/// Four passes in each sixtieth of a second.
Script drawing(Duration pass)
{
    return [=](std::uint64_t launch, auto&) {
        return Step{.cost = pass, .waits = true, .pause = launch % 4 == 3 ? 16ms - 4 * pass : 30us};
    };
}

TEST(Pacer, AutoYieldsToWhoeverDelaysUncutLaunches)
{
    auto scripts = greedyScripts();
    scripts["brief transfers"] = always({.cost = 300us, .transfer = 300us});
    for (const auto* name : {"tiny", "steady 20 µs", "steady 200 µs", "steady 200 µs, waiting", "brief transfers"}) {
        SCOPED_TRACE(name);
        SimulatedPrograms simulation;
        simulation.addThread(&simulation.addProcess(firstJob, Cap::automatic()), scripts.at(name));
        auto& neighbour = simulation.addThread(nullptr, drawing(1ms));
        simulation.run(400ms);
        EXPECT_TRUE(simulation.ledger().isYielding(simulation.now()));

        neighbour.script = always({.cost = 200us, .waits = true, .pause = 16ms});
        simulation.run(1500ms);
        EXPECT_FALSE(simulation.ledger().isYielding(simulation.now()));
    }
}

TEST(Pacer, AutoDoesNotYieldToAProgramsOwnDoing)
{
    for (const auto& [name, script] : greedyScripts()) {
        SimulatedPrograms simulation;
        simulation.addThread(&simulation.addProcess(firstJob, Cap::automatic()), script);
        simulation.run(500ms);
        EXPECT_FALSE(simulation.ledger().isYielding(simulation.now())) << name;
    }
}

} // namespace
} // namespace leash::test
