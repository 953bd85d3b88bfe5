#include "tests/window/Window.h"
#include "ui/desktop/EndNotifier.h"
#include "ui/desktop/Tray.h"
#include "ui/results/HistogramView.h"
#include "ui/results/NumberTable.h"

namespace leash::ui {
namespace {

constexpr auto gridKernel =
    R"(kernel void grid(global const int *input, global float *grid, global ulong2 *wide, uint w)
{
    size_t x = get_global_id(0), y = get_global_id(1);
    if (x < w)
        grid[y * w + x] = x == 5 && y == 3 ? NAN : x + 10 * y;
    if (x + y == 0) {
        wide[0] = (ulong2)(ULONG_MAX, 1);
        printf("hello\n");
    }
})";

constexpr auto gridJob = R"(source = "grid.cl"
global = [8, 4]
local = [4, 4]
[args]
w = 6
input = { count = 5, init = "iota" }
grid = { count = 24, expect = [0, 1, 2, 9, 4, 9] }
wide = { count = 1 }
)";

class Results : public Window {
protected:
    void SetUp() override
    {
        sandbox.write("grid.cl", gridKernel);
        open(sandbox.write("grid.toml", gridJob), true);
        press(Qt::Key_R);
        ASSERT_TRUE(soon([&] { return buffers().count() > 0; })) << find<QLabel>("noResults").text().toStdString();
    }

    QListWidget& buffers() { return find<QListWidget>("buffers"); }
    std::string card(int row) { return buffers().item(row)->text().toStdString(); }
    std::string readout() { return find<QLabel>("readout").text().toStdString(); }

    void saveAs(const char* name)
    {
        trigger("saveResult");
        chooseFile(sandbox.path() / name);
        ASSERT_TRUE(soon([&] {
            return find<QLabel>("resultNotice").text() == qtText("Saved " + (sandbox.path() / name).string());
        }));
    }
};

TEST_F(Results, SumsUpEachBufferAndLeadsToWhatIsWrong)
{
    EXPECT_EQ(card(0),
              "grid\t6 × 4 float\nmin\t0\nmax\t34\nmean\t16.73913043478261\ndeviation\t10.93545248185857\nsum\t385\n"
              "1 NaN, 0 inf\n✕ 2 of 6 not as expected");
    EXPECT_TRUE(card(1).starts_with("wide\t1 ulong2\nmin\t1\nmax\t18446744073709551615\n")) << card(1);
    EXPECT_EQ(card(2), "input\t5 int\nmin\t0\nmax\t4\nmean\t2\ndeviation\t1.4142135623730951\nsum\t10");

    auto& differences = find<QTreeWidget>("differenceList");
    ASSERT_TRUE(differences.isVisible());
    const auto* second = differences.topLevelItem(1);
    EXPECT_EQ(second->text(0) + ' ' + second->text(1) + ' ' + second->text(2), "grid[5] 5 9");
    emit differences.itemActivated(differences.topLevelItem(1), 0);
    QTest::keyClick(&find<NumberTable>(), Qt::Key_Down);
    EXPECT_EQ(readout(), "grid[11] = 15   (x 5, y 1)");

    buffers().setCurrentRow(3);
    EXPECT_EQ(find<QPlainTextEdit>("printed").toPlainText(), "hello\n");
}

TEST_F(Results, ShowsAHistogram)
{
    buffers().setCurrentRow(2);
    trigger("histogram");
    auto& histogram = find<HistogramView>();
    ASSERT_TRUE(soon([&] { return !histogram.isBusy(); }));
    histogram.replot();
    const QPoint onBar(qRound(histogram.xAxis->coordToPixel(3.5)), histogram.height() / 2);
    QMouseEvent move(QEvent::MouseMove, onBar, onBar, Qt::NoButton, {}, {});
    QApplication::sendEvent(&histogram, &move);
    EXPECT_EQ(readout(), "3: 1 number (20 %)");
    EXPECT_EQ(histogram.grab().toImage().pixelColor(onBar + QPoint(3, 3)),
              tintOf(colorOf(Tone::Accent, histogram.palette()), 0.8, histogram.palette()));
}

TEST_F(Results, SavesAsNpyCsvAndPng)
{
    saveAs("grid.npy");
    EXPECT_NE(readFile("grid.npy").find("'shape': (4, 6"), std::string::npos);
    saveAs("grid.png");
    const QImage picture("grid.png");
    ASSERT_EQ(picture.size(), QSize(6, 4));
    EXPECT_LT(picture.pixelColor(0, 0).lightness(), picture.pixelColor(4, 3).lightness());
    EXPECT_EQ(picture.pixelColor(5, 3).red(), 255);

    buffers().setCurrentRow(1);
    saveAs("wide.csv");
    EXPECT_EQ(readFile("wide.csv"), "18446744073709551615,1\n");
}

TEST_F(Results, SaysWhyAJobHasNone)
{
    sandbox.write("grid.cl", "kernel void grid() { broken; }");
    press(Qt::Key_Return);
    ASSERT_TRUE(lists("2 failed, 1 failed"));
    EXPECT_TRUE(soon([&] { return find<QLabel>("noResults").isVisible(); }));
    EXPECT_TRUE(find<QLabel>("noResults").text().contains("broken"));
}

TEST_F(Window, ClosingAsksAboutJobsAndAnotherWindowFindsThem)
{
    open();
    type("rounds", "2_000_000_000");
    find<QSpinBox>("jobCap").setValue(1);
    press(Qt::Key_Return);
    press(Qt::Key_Return);
    ASSERT_TRUE(lists("1 running, 2 queued"));
    EXPECT_FALSE(window().close());
    find<QPushButton>("goOn").click();
    EXPECT_FALSE(window().isVisible());

    open();
    ASSERT_TRUE(lists("1 running, 2 queued"));
    window().close();
    find<QPushButton>("cancelAll").click();
    EXPECT_TRUE(lists("2 cancelled, 1 cancelled"));
}

TEST_F(Window, TheTrayShowsAndSetsTheCap)
{
    open();
    auto& tray = find<Tray>();
    EXPECT_EQ(tray.toolTip(), "GPU Leash: cap 90 %, 0 jobs");
    const auto entries = tray.contextMenu()->actions();
    (*std::ranges::find(entries, "Cap 25 %", &QAction::text))->trigger();
    EXPECT_EQ(boardCap(), Cap::nearest(25));
    EXPECT_EQ(tray.toolTip(), "GPU Leash: cap 25 %, 0 jobs");
}

TEST_F(Window, NotifiesOfLongJobsOnly)
{
    open();
    QStringList titles;
    QObject::connect(&find<EndNotifier>(), &EndNotifier::notified, [&](const QString& title) { titles << title; });
    const auto end = [&](const char* file, ExitStatus status, Duration wall) {
        emit window().jobs().ended({{.request = {.file = file}, .report = Report{.exitStatus = status, .wall = wall}}});
    };
    end("brief.toml", ExitStatus::Done, 2s);
    end("stopped.toml", ExitStatus::Cancelled, 1min);
    end("long.toml", ExitStatus::RunFailed, 1min);
    EXPECT_EQ(titles, QStringList{"long: failed"});
}

} // namespace
} // namespace leash::ui
