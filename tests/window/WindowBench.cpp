// gpuleash-window-bench [monitor]: what the real window costs with only the Monitor showing, and then, unless that is
// all that is asked for, while a made-up job publishes 500 dispatches a second.
// It draws on the display if there is one, and otherwise off screen.

#include "tests/support/Sandbox.h"
#include "tests/window/CpuTime.h"
#include "tests/window/StandInCard.h"
#include "ui/MainWindow.h"
#include "ui/graphs/Dashboard.h"
#include "ui/graphs/Graphs.h"
#include "ui/graphs/LatencyPlot.h"

#include <QTest>
#include <QtWidgets>
#include <unistd.h>

#include <fstream>
#include <random>

namespace leash::ui {
namespace {

constexpr Duration dispatchPeriod = 2ms;
constexpr Duration liveTime = 15s;
constexpr int endedJobs = 1000;
constexpr int replots = 50;

double residentMegabytes()
{
    double pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

/// A running job as the window sees one: a seat on the board and a locked file in the spool, among many ended jobs.
class PretendJob {
public:
    explicit PretendJob(std::size_t device)
        : m_device(device)
        , m_claim(m_board.claimSeat(id, Cap::off()).value())
    {
        const auto& spool = m_jobs.spool();
        for (int number = 1; number <= endedJobs; ++number)
            spool.put(Stage::Ended,
                      {.id = JobId(number), .request = {.file = "/earlier.toml"}, .report = Report{ExitStatus::Done}});
        spool.put(Stage::Running, {.id = id, .request = {.file = "/synthetic.toml"}});
        m_running = lockFile(spool.pathOf(Stage::Running, id));
    }

    /// Scattered, with a spike now and then, since a steady latency would be the cheapest to draw.
    void publish(Instant end)
    {
        const auto length = scaled(1ms, m_scatter(m_random) * (m_random() % 1000 == 0 ? 10 : 1));
        auto& seat = m_board.seat(m_claim.seat);
        m_board.dispatches(m_claim.seat).push({id, m_device, {end - length, end}, length, dispatchPeriod / 4});
        if (m_board.dispatches(m_claim.seat).count() % 64 != 1)
            return;
        seat.status.update(0, [&](JobStatus& status) {
            status = {.phase = Phase::Dispatching,
                      .device = m_device,
                      .protection = Protection::Resumable,
                      .slice = 1ms,
                      .progress = toSeconds(end.time_since_epoch() % 100s) / 100,
                      .timeLeft = 100s - end.time_since_epoch() % 100s};
        });
    }

private:
    static constexpr JobId id{endedJobs + 1};

    Board m_board;
    Jobs m_jobs{m_board};
    std::size_t m_device;
    Board::SeatClaim m_claim;
    FileDescriptor m_running;
    std::minstd_rand m_random;
    std::lognormal_distribution<> m_scatter{0, 0.2};
};

void fillHour(Monitor& monitor, PretendJob& job, Instant end)
{
    const QSignalBlocker noDrawing(monitor);
    std::minstd_rand random;
    const auto about = [&](double value) { return value * std::uniform_real_distribution(0.9, 1.1)(random); };
    for (auto time = end - 1h; time < end; time += 250ms) {
        monitor.watched()->timeline.add(
            time, Reading{about(60), about(4e9), 16e9, {{"edge", about(60)}}, about(150), about(2000), about(1200)});
        monitor.watched()->timeline.add(time, Cap::nearest(60 + 10 * ((end - time) / 1min % 3)));
    }
    for (auto time = end - 1h; time < end; time += dispatchPeriod) {
        job.publish(time);
        if ((end - time) % 10s == 0s)
            monitor.collect();
    }
    monitor.collect();
}

/// Prints what `action` costs the window's thread, with the painting that it leads to, and returns the median.
Duration timeAction(const std::string& name, const std::function<void(int turn)>& action)
{
    std::vector<Duration> times;
    for (int turn = 0; turn < replots; ++turn) {
        QTest::qWait(1);
        const auto before = cpuTime(CLOCK_THREAD_CPUTIME_ID);
        action(turn);
        QCoreApplication::processEvents();
        QCoreApplication::sendPostedEvents();
        times.push_back(cpuTime(CLOCK_THREAD_CPUTIME_ID) - before);
    }
    std::ranges::sort(times);
    fmt::print("{}: median {:.1f} ms, longest {:.1f} ms (target: under 16)\n", name,
               toMilliseconds(times[times.size() / 2]), toMilliseconds(times.back()));
    return times[times.size() / 2];
}

/// The slowest median.
Duration timeGraphs(Dashboard& dashboard)
{
    auto& axis = dashboard.findChild<Graphs*>()->axis();
    auto& plot = *dashboard.findChild<LatencyPlot*>();
    Duration slowest{};
    const auto time = [&](const std::string& name, const std::function<void(int)>& action) {
        slowest = std::max(slowest, timeAction(name, action));
    };
    for (int zoom = 0; zoom < std::ssize(Dashboard::zooms); ++zoom) {
        dashboard.setZoom(zoom);
        const auto name = dashboard.zoomActions().at(zoom)->text().toStdString();
        time("replot of " + name, [&](int) { dashboard.redraw(); });
        time("hover in " + name, [&](int turn) { emit plot.pointedAt(plot.rect().center() + QPoint(turn, 0)); });
        emit plot.pointedAt(std::nullopt);
    }
    for (const Duration length : std::initializer_list<Duration>{20ms, 1s, 1min}) {
        const auto start = Clock::now() - 20min;
        axis.setView({start, start + length});
        time("pan of " + formatDuration(length) + ", 20 min ago", [&](int) { axis.pan(length / 10); });
    }
    return slowest;
}

/// The part of a core that `clock` counts while the window runs for a while.
double loadOf(clockid_t clock)
{
    const auto start = Clock::now();
    const auto before = cpuTime(clock);
    QEventLoop loop;
    QTimer::singleShot(liveTime / 1ms, Qt::PreciseTimer, &loop, &QEventLoop::quit);
    loop.exec();
    return toSeconds(cpuTime(clock) - before) / toSeconds(Clock::now() - start);
}

/// Of the process, less a thread that calls `feed` once in each period to play the world outside.
double loadWhileFed(Duration period, const std::function<void(Instant)>& feed)
{
    Duration feedersOwn{};
    std::jthread feeder([&, start = Clock::now()] {
        for (auto due = start; due < start + liveTime - period; due += period) {
            std::this_thread::sleep_until(due);
            feed(due);
        }
        feedersOwn = cpuTime(CLOCK_THREAD_CPUTIME_ID);
    });
    const double load = loadOf(CLOCK_PROCESS_CPUTIME_ID);
    feeder.join();
    return load - toSeconds(feedersOwn) / toSeconds(liveTime);
}

/// A card whose every reading is noisy, eight processes on it among 300 others, and as many ended jobs as are kept.
bool measureMonitor()
{
    constexpr int processes = 8;
    const test::Sandbox sandbox;
    const StandInCard card(0, "Invented card");
    std::minstd_rand random;
    std::array<Duration, processes> busy{};
    const auto stir = [&](Instant) {
        card.setLoad(40 + static_cast<int>(random() % 30));
        for (int process = 0; process < processes; ++process)
            card.setProcess(1000 + process, "program", 100 + process, busy.at(process) += 1ms * (random() % 30));
    };
    stir({});
    for (int pid = 1; pid <= 300; ++pid) {
        fs::create_directories(fmt::format("proc/{}/fd", pid));
        for (int descriptor = 0; descriptor < 10; ++descriptor)
            fs::create_symlink("/dev/null", fmt::format("proc/{}/fd/{}", pid, descriptor));
    }
    Board board;
    const Jobs jobs(board);
    for (int number = 1; number <= 200; ++number)
        jobs.spool().put(
            Stage::Ended,
            {.id = JobId(number), .request = {.file = "/earlier.toml"}, .report = Report{ExitStatus::Done}});

    MainWindow window({}, false, {"sys", "proc"});
    auto& monitor = window.monitor();
    // Before the window has taken any reading of its own, since older ones would be left out.
    Telemetry telemetry(board, {"sys", "proc"});
    std::vector<CardSample> samples;
    for (auto time = Clock::now(); samples.size() < 50; time += 250ms) {
        stir({});
        samples.push_back(telemetry.sample(time).at(0));
    }
    for (auto time = Clock::now() - 1h; time < Clock::now() - 1s; time += 250ms) {
        auto& sample = samples.at(1 + random() % (samples.size() - 1));
        sample.time = time;
        monitor.add(sample);
    }
    window.resize(1280, 800);
    window.show();
    window.findChild<QAction*>("monitorView")->trigger();
    if (!QTest::qWaitForWindowExposed(&window) || !QTest::qWaitFor([&] { return !monitor.isSearching(); }, 60'000))
        throw std::runtime_error("the window did not open");
    QTest::qWait(2000);

    double most = 0;
    for (auto* range : window.findChildren<QAction*>("monitorRange")) {
        range->trigger();
        QTest::qWait(100);
        const double load = loadWhileFed(250ms, stir);
        fmt::print("CPU with only the Monitor showing, over {}: {:.2f} % of a core (target: under 2)\n",
                   range->text().toStdString(), 100 * load);
        most = std::max(most, load);
    }
    return most < 0.02;
}

bool measureWindow()
{
    const test::Sandbox sandbox;
    MainWindow window;
    window.resize(1280, 800);
    window.show();
    auto& monitor = window.monitor();
    auto& dashboard = *window.findChild<Dashboard*>();
    if (!QTest::qWaitForWindowExposed(&window) || !QTest::qWaitFor([&] { return !monitor.isSearching(); }, 60'000)
        || !monitor.device())
        throw std::runtime_error("the window did not open on a device");

    const double idle = loadOf(CLOCK_THREAD_CPUTIME_ID);
    dashboard.hide();
    fmt::print("the window's thread with no job: {:.2f} % of a core, and {:.2f} % with the graphs hidden\n", 100 * idle,
               100 * loadOf(CLOCK_THREAD_CPUTIME_ID));
    dashboard.show();

    PretendJob job(monitor.watched()->place);
    // Readings that are older than those it has would be left out.
    monitor.watched()->timeline = Timeline();
    fillHour(monitor, job, Clock::now());
    QTest::qWait(1500);
    const double load = loadWhileFed(dispatchPeriod, [&](Instant due) { job.publish(due); });
    fmt::print("window {}×{} at scale {} on {}, {} jobs listed, {} dispatches lost\n", window.width(), window.height(),
               window.devicePixelRatio(), QGuiApplication::platformName().toStdString(), window.jobs().rowCount(),
               monitor.lost());
    fmt::print("CPU at 500 dispatches a second: {:.1f} % of a core (target: under 10)\n", 100 * load);

    const auto slowest = timeGraphs(dashboard);

    std::vector memory{residentMegabytes()};
    for (auto end = Clock::now() + 1h; memory.size() < 4; end += 1h) {
        fillHour(monitor, job, end);
        memory.push_back(residentMegabytes());
    }
    fmt::print("memory after 1, 2, 3 and 4 hours of records: {:.1f} MB (target: flat, under 200)\n",
               fmt::join(memory, ", "));
    return load < 0.1 && slowest < 16ms && memory.back() < std::min(200.0, memory.front() * 1.05);
}

} // namespace
} // namespace leash::ui

int main(int argc, char** argv)
{
    if (!std::getenv("DISPLAY") && !std::getenv("WAYLAND_DISPLAY"))
        setenv("QT_QPA_PLATFORM", "offscreen", 0);
    const QApplication application(argc, argv);
    try {
        const bool isMonitorCheap = leash::ui::measureMonitor();
        return (argc > 1 || leash::ui::measureWindow()) && isMonitorCheap ? 0 : 1;
    } catch (const std::exception& error) {
        fmt::print(stderr, "gpuleash-window-bench: {}\n", error.what());
        return 2;
    }
}
