// gpuleash-action-bench: how long the window takes to open, and the longest that each action keeps it from responding.
// It draws on the display if there is one, and otherwise off screen.

#include "tests/window/CpuTime.h"
#include "tests/window/StandInCard.h"
#include "tests/window/Window.h"
#include "ui/editor/CodeView.h"
#include "ui/launch/LaunchForm.h"
#include "ui/monitor/ProcessTable.h"
#include "ui/results/HistogramView.h"
#include "ui/results/LinePlot.h"
#include "ui/results/NumberTable.h"
#include "ui/results/PictureView.h"

namespace leash::ui {
namespace {

constexpr Duration openingTarget = 500ms;
constexpr Duration blockTarget = 50ms;
constexpr int openings = 9;

constexpr auto hugeKernel = R"(kernel void ripple(global float *v)
{
    size_t x = get_global_id(0), y = get_global_id(1);
    v[y * get_global_size(0) + x] = (x ^ y) % 1000;
}
)";

/// Times each event that the loop delivers, with all that it sets off.
class TimingApplication : public QApplication {
public:
    using QApplication::QApplication;

    bool notify(QObject* receiver, QEvent* event) override
    {
        if (QThread::currentThread() != thread())
            return QApplication::notify(receiver, event);
        const auto start = Clock::now();
        const auto cpuBefore = cpuTime(CLOCK_THREAD_CPUTIME_ID);
        const bool result = QApplication::notify(receiver, event);
        mostCpu = std::max(mostCpu, cpuTime(CLOCK_THREAD_CPUTIME_ID) - cpuBefore);
        longest = std::max(longest, Clock::now() - start);
        return result;
    }

    static inline Duration longest{};
    static inline Duration mostCpu{}; // which a busy machine adds little to
};

class Actions : public Window {
public:
    bool metTarget = true;

    void TestBody() override
    {
        const StandInCard card(0, "Invented card");
        card.setLoad(50);
        for (int pid = 1; pid <= 30; ++pid)
            card.setProcess(pid, "program", pid);
        open();
        measureMonitor();
        measureHelp();
        measureEditor();
        measureResults();
        measureTheRest();
        TearDown();
    }

private:
    /// `act` is run as an event, and what follows from it is timed until `isOver`.
    void measure(std::string_view name, const std::function<void()>& act, const std::function<bool()>& isOver = {})
    {
        QTest::qWait(200);
        TimingApplication::longest = TimingApplication::mostCpu = {};
        QTimer::singleShot(0, qApp, act);
        QTest::qWait(100);
        if (isOver && !soon(isOver))
            throw std::runtime_error(fmt::format("{}: it did not finish", name));
        QTest::qWait(400);
        metTarget &= TimingApplication::longest <= blockTarget;
        fmt::print("{:48} {:5.1f} ms, {:5.1f} ms of CPU\n", name, toMilliseconds(TimingApplication::longest),
                   toMilliseconds(TimingApplication::mostCpu));
    }

    void measure(std::string_view name, const char* action, const std::function<bool()>& isOver = {})
    {
        measure(name, [this, action] { trigger(action); }, isOver);
    }

    bool isChecked() { return find<QLabel>("checkStatus").text() != "Checking…"; }

    void closeDialogs()
    {
        for (auto* dialog : window().findChildren<QDialog*>())
            dialog->close();
        window().activateWindow();
    }

    void measureMonitor()
    {
        auto& table = find<ProcessTable>();
        measure("turn to the Monitor", "monitorView", [&] { return table.topLevelItemCount() == 30; });
        measure("sort its processes", [&] { emit table.header()->sectionClicked(ProcessTable::Memory); });
        measure("select one", [&] { table.setCurrentItem(table.topLevelItem(0)); });
        measure("offer to leash it always", "leashProcess", [&] { return has("alwaysProgram"); });
        closeDialogs();
        measure("list those that are", "always");
        measure("turn back to the jobs", "jobsView");
    }

    void measureHelp()
    {
        measure("open the manual", "manual");
        measure("show the keys", "keys");
        measure("search the manual", [&] { find<QLineEdit>("manualSearch").setText("out-of-bounds"); });
        measure("turn to its longest page", [&] { find<QLineEdit>("manualSearch").setText("a replot at"); });
        measure("ask the doctor", "doctor",
                [&] { return !find<QLabel>("doctorStatus").text().startsWith("Checking"); });
        closeDialogs();
    }

    void measureEditor()
    {
        std::string source = hugeKernel;
        for (int line = 0; line < 5000; ++line)
            source += fmt::format("float helper{0}(float x) {{ return sin(x) * {0}.5f; }} // one of many\n", line);
        sandbox.write("ripple.cl", source);
        const auto job = sandbox.write(
            "ripple.toml", "source = \"ripple.cl\"\nglobal = [10000, 10000]\n[args]\nv = { count = 100_000_000 }\n");

        measure("turn to the editor", "editor");
        measure(
            "open a kernel of 5,000 lines", [&] { find<LaunchForm>().open(job); },
            [&] { return has("ripple.cl") && isChecked(); });
        auto& code = find<CodeView>("ripple.cl");
        measure("go to its end", [&] { code.goToLine(INT_MAX); });
        measure(
            "type an error", [&] { QTest::keyClicks(&code, "x"); },
            [&] { return find<QListWidget>("findings").count() > 0; });
        measure(
            "mend it", [&] { QTest::keyClicks(&code, "\b "); },
            [&] { return find<QListWidget>("findings").count() == 0; });
        const auto onEveryLine = [&] {
            code.selectAll();
            trigger("comment");
        };
        measure("comment all of it out", onEveryLine);
        measure("and in again", onEveryLine, [&] { return isChecked(); });
        measure("begin a line at its end", [&] {
            code.goToLine(INT_MAX);
            QTest::keyClick(&code, Qt::Key_Return);
        });
        measure("complete a word", [&] {
            QTest::keyClicks(&code, "// h");
            press(Qt::Key_Space);
        });
        code.cancelList();
        measure("make the text larger", "largerText");
        measure("unfold a buffer's form", [&] { unfold("v"); });
        measure("type into it", [&] { type("v.count", "10^8"); });
        measure("save and run it, for 10^8 floats", "run", [&] { return listing() == "1 done"; });
    }

    void measureResults()
    {
        auto& picture = find<PictureView>();
        auto& line = find<LinePlot>();
        const auto isDrawn = [&] {
            return find<QListWidget>("buffers").count() > 0 && !picture.isBusy() && !line.isBusy();
        };
        measure("show them as a picture", "results", isDrawn);
        measure("zoom the picture", [&] { QTest::keyClick(&picture, Qt::Key_Plus); }, isDrawn);
        measure("show them as a line", "line", isDrawn);
        measure("zoom the line", [&] { QTest::keyClick(&line, Qt::Key_Plus); }, isDrawn);
        measure("show them as a histogram", "histogram", [&] { return !find<HistogramView>().isBusy(); });
        measure("show them as a table", "table");
        measure("go to the table's end", [&] { QTest::keyClick(&find<NumberTable>(), Qt::Key_End); });
        for (const auto* name : {"v.npy", "v.png"}) {
            measure("open the dialog to save", "saveResult");
            find<QListView>("listView").clearSelection();
            find<QLineEdit>("fileNameEdit").setText(name);
            measure(
                fmt::format("save {}", name), [&] { find<QDialog>("QFileDialog").accept(); },
                [&] { return fs::exists(name); });
        }
    }

    void measureTheRest()
    {
        measure("turn to the graphs", "graphs");
        measure("set the cap", [&] { press(Qt::Key_3, Qt::AltModifier); });
        measure("put the editor beside them", "split");
        measure("change the theme", [] { applyTheme(Theme::Dark); });
        measure("take the editor away", "split");
        measure("turn to the sweep", "sweep");
        type("sweepValues", "8x8,16x8");
        find<QSpinBox>("sweepRuns").setValue(2);
        measure(
            "run a sweep", [&] { find<QPushButton>("runSweep").click(); },
            [&] { return window().jobs().rowCount() == 5 && !window().jobs().hasLiveJobs(); });
        measure("use its fastest value", "useValue");
        measure("turn to the history", "history");
        measure("compare two jobs", "compare");
        measure("go back to the list", "backToHistory");
        measure("reopen a job", "reopen");
        window().jobs().submit({.program = {"sleep", "600"}});
        measure("open a job's cap", "editCap", [&] { return has("ownCap"); });
        measure("change it", [&] { find<QSpinBox>("ownCap").setValue(20); });
        window().jobs().cancelAll();
        measure("make a new kernel", "new", [&] { return has("turns"); });
        measure("close the window", [&] { window().close(); });
    }
};

/// From before the process is started until its window has been painted.
bool measureOpening()
{
    const test::Sandbox sandbox;
    std::vector<Duration> times;
    for (int run = 0; run < openings; ++run) {
        QProcess window;
        const auto start = Clock::now();
        window.start(QApplication::applicationFilePath(), {"--open"});
        if (!window.waitForReadyRead())
            throw std::runtime_error("the window did not open");
        times.push_back(Clock::now() - start);
        window.waitForFinished();
    }
    std::ranges::sort(times);
    fmt::print("opening: median {:.0f} ms, longest of {} {:.0f} ms (target: under {:.0f})\n",
               toMilliseconds(times[openings / 2]), openings, toMilliseconds(times.back()),
               toMilliseconds(openingTarget));
    return times[openings / 2] < openingTarget;
}

} // namespace
} // namespace leash::ui

int main(int argc, char** argv)
try {
    using namespace leash;
    if (!std::getenv("DISPLAY") && !std::getenv("WAYLAND_DISPLAY"))
        setenv("QT_QPA_PLATFORM", "offscreen", 0);
    const ui::TimingApplication application(argc, argv);
    if (argc > 1) {
        ui::MainWindow window;
        window.show();
        const bool isShown = QTest::qWaitForWindowExposed(&window);
        window.repaint();
        return isShown && write(STDOUT_FILENO, "\n", 1) == 1 ? 0 : 1;
    }
    const bool opensInTime = ui::measureOpening();
    fmt::print("the longest block in each action (target: at most {:.0f} ms)\n", toMilliseconds(ui::blockTarget));
    ui::Actions actions;
    actions.TestBody();
    return opensInTime && actions.metTarget ? 0 : 1;
} catch (const std::exception& error) {
    fmt::print(stderr, "gpuleash-action-bench: {}\n", error.what());
    return 2;
}
