#include "core/base/Text.h"
#include "tests/window/Window.h"
#include "ui/editor/CodeView.h"

namespace leash::ui {
namespace {

class Sweeping : public Window {
protected:
    void openSweep(const std::string& body = "v[0] = n + 10;", const std::string& global = "4")
    {
        sandbox.write("k.cl", "kernel void k(global uint *v, int n) { if (get_global_id(0) == 0) { " + body + " } }\n");
        open(sandbox.write(
            "k.toml", "source = 'k.cl'\nglobal = " + global + "\n[args]\nn = 4\nv = { count = 1, save = 'v.csv' }"));
        trigger("sweep");
        ASSERT_TRUE(soon([&] { return start().isEnabled(); }));
    }

    QPushButton& start() { return find<QPushButton>("runSweep"); }
    QTreeWidget& table() { return find<QTreeWidget>("sweepResults"); }
    QString cell(int row, int column) { return table().topLevelItem(row)->text(column); }

    bool concludes(const QString& verdict)
    {
        return soon([&] { return find<QLabel>("sweepVerdict").text().contains(verdict); });
    }

    void sweepOver(const QString& values, int runs)
    {
        type("sweepValues", values);
        find<QSpinBox>("sweepRuns").setValue(runs);
        start().click();
    }
};

TEST_F(Sweeping, RepeatsEachValueKeepsItsResultsAndOutlastsTheWindow)
{
    openSweep();
    EXPECT_EQ(field("sweepValues"), "1..16");
    type("sweepValues", "8..1");
    EXPECT_FALSE(start().isEnabled());
    EXPECT_TRUE(find<QLabel>("sweepMessage").text().contains("backwards"));

    sweepOver("oops, 2", 2);
    ASSERT_TRUE(concludes("fastest: n = 2,"));
    EXPECT_TRUE(cell(0, 3).startsWith("n: 'oops' is not")) << cell(0, 3).toStdString();
    EXPECT_TRUE(cell(1, 2).startsWith("± "));
    EXPECT_EQ(readFile("n=2/v.csv"), "12\n");

    find<QAction>("copySweep").trigger();
    ASSERT_TRUE(soon([] { return QGuiApplication::clipboard()->text().startsWith("gpuleash sweep"); }));
    const auto words = splitWords(QGuiApplication::clipboard()->text().toStdString());
    const auto copied = sandbox.gpuleash({words.begin() + 1, words.end()});
    EXPECT_NE(copied.output.find(" ± "), std::string::npos) << copied.errors;

    window().close();
    open();
    ASSERT_TRUE(concludes("fastest: n = 2,"));
    trigger("useValue");
    EXPECT_TRUE(soon([&] { return has("n") && field("n") == "2"; }));
    ASSERT_TRUE(soon([&] { return window().jobs().rowCount() == 7; }));
    table().setCurrentItem(table().topLevelItem(1));
    trigger("sweepBuffers");
    auto& buffers = find<QListWidget>("buffers");
    EXPECT_TRUE(soon([&] { return buffers.count() > 0 && buffers.item(0)->text().endsWith("value\t12"); }));
    EXPECT_TRUE(find<QLabel>("resultsOf").text().startsWith("n=2 (k), job "));
}

TEST_F(Sweeping, SuggestsGroupsForTheRangeAndLeavesTheEditorAlone)
{
    openSweep("v[get_global_id(1)] = get_local_size(0);", "[24, 1]");
    choose("sweepAxis", "local size");
    EXPECT_EQ(field("sweepValues"), "8x1, 12x1, 24x1");
    ASSERT_TRUE(soon([&] { return find<QLabel>("checkStatus").text() == "No findings"; }));
    sweepOver("8x1, 12x1, 7x1", 1);
    ASSERT_TRUE(concludes("fastest"));
    EXPECT_TRUE(cell(1, 3).contains("other outputs"));
    EXPECT_TRUE(cell(2, 3).contains("does not divide"));
    EXPECT_EQ(find<QListWidget>("findings").count(), 0);
    EXPECT_EQ(find<CodeView>("k.cl").annotation(0), "");

    table().setCurrentItem(table().topLevelItem(1));
    trigger("useValue");
    EXPECT_TRUE(soon([&] { return has("--local") && field("--local") == "12,1"; }));
}

TEST_F(Sweeping, IsCancelledWhole)
{
    openSweep("uint h = n; while (h != v[0]) h = h * 5 + 2 | 1; v[0] = h;");
    type("sweepValues", "1,2");
    QTest::keyClick(&find<QLineEdit>("sweepValues"), Qt::Key_Return);
    ASSERT_TRUE(soon([&] { return find<QAction>("cancelSweep").isEnabled(); }));
    trigger("cancelSweep");
    ASSERT_TRUE(concludes("no value is done"));
    EXPECT_EQ(cell(0, 3) + ' ' + cell(1, 3), "cancelled cancelled");
    EXPECT_EQ(window().jobs().rowCount(), 6);
    EXPECT_TRUE(start().isEnabled());
}

} // namespace
} // namespace leash::ui
