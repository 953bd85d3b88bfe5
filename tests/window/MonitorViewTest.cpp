#include "ui/monitor/MonitorView.h"
#include "tests/window/StandInCard.h"
#include "tests/window/Window.h"
#include "ui/always/AlwaysDialog.h"
#include "ui/always/AlwaysList.h"
#include "ui/graphs/Dashboard.h"
#include "ui/launch/LaunchForm.h"
#include "ui/monitor/CardView.h"
#include "ui/monitor/ProcessTable.h"

namespace leash::ui {
namespace {

class MonitorViewTest : public Window {
protected:
    void openMonitor()
    {
        open();
        press(Qt::Key_M);
    }

    /// Without waiting for the view's own next second.
    bool comesToShow(const std::function<bool()>& condition)
    {
        return soon([&] {
            find<MonitorView>().redraw();
            return condition();
        });
    }

    /// Each chart's values, by its name.
    QMap<QString, QString> chartsOf(const std::string& card)
    {
        QMap<QString, QString> charts;
        if (const auto* view = window().findChild<CardView*>("card " + qtText(card))) {
            for (const auto* chart : view->findChildren<Chart*>())
                charts[chart->accessibleName()] = chart->accessibleDescription();
        }
        return charts;
    }

    std::string column(const QTreeWidget& table, int section)
    {
        QStringList cells;
        for (int row = 0; row < table.topLevelItemCount(); ++row)
            cells << table.topLevelItem(row)->text(section);
        return cells.join(' ').toStdString();
    }

    std::string processes() { return column(find<ProcessTable>(), ProcessTable::Name); }

    void clickHeading(int section)
    {
        auto* header = find<ProcessTable>().header();
        QTest::mouseClick(header->viewport(), Qt::LeftButton, {}, {header->sectionViewportPosition(section) + 15, 5});
    }
};

TEST_F(MonitorViewTest, EachCardHasAChartOfEachSensorThatItHasAndOfNoOther)
{
    const StandInCard full(0, "<b>Full");
    const StandInCard bare(1, "Bare");
    full.setLoad(50);
    bare.set("gpu_busy_percent", "7");
    openMonitor();
    ASSERT_TRUE(comesToShow([&] { return chartsOf(full.key()).size() == 6 && !chartsOf(bare.key()).empty(); }));
    const auto charts = chartsOf(full.key());
    EXPECT_EQ(charts["Load"], "50 %, GPU, memory 16 %");
    EXPECT_EQ(charts["Memory"], "4.0 / 16.0 GiB, VRAM, GTT 1.0 / 8.0 GiB");
    EXPECT_EQ(charts["Temperature"], "50 °C, edge, junction 61°, mem 62°");
    EXPECT_EQ(charts["Power"], "120 / 250 W, drawn, limit 250 W");
    EXPECT_EQ(charts["Clock"], "1500 MHz, core, memory 1000 MHz");
    EXPECT_EQ(charts["Fan"], "1100 rpm");
    EXPECT_EQ(chartsOf(bare.key()).keys(), QStringList{"Load"});
    EXPECT_TRUE(chartsOf("cpu").empty());
    EXPECT_FALSE(find<LaunchForm>().isVisible() || find<Dashboard>().isVisible());

    full.setLoad(100);
    EXPECT_TRUE(comesToShow([&] { return chartsOf(full.key())["Power"].startsWith("220 / 250 W"); }));
    fs::remove("sys/class/drm/card0/device/hwmon/hwmon1/fan1_input");
    EXPECT_TRUE(comesToShow([&] { return chartsOf(full.key())["Fan"] == noValue(); }));
}

TEST_F(MonitorViewTest, ShowsThePastAtThePointerAndThrottlingAndResets)
{
    openMonitor();
    auto& monitor = window().monitor();
    const CardInfo card{.name = "Card", .driver = "amdgpu", .pci = "0000:09:00.0"};
    const auto now = Clock::now();
    for (auto time = now - 1min; time < now; time += 1s)
        monitor.add({card, time, {.clockMhz = 2000}});
    QTimer sensors;
    QObject::connect(&sensors, &QTimer::timeout, [&] {
        monitor.add({card, Clock::now(), {.clockMhz = 900, .throttling = std::set{Throttling::Thermal}}});
    });
    sensors.start(20ms);
    ASSERT_TRUE(comesToShow([&] { return chartsOf(*card.pci)["Clock"] == "900 MHz, throttled"; }));
    EXPECT_EQ(find<QLabel>("cardState").text(), "Throttled: thermal");

    auto& chart = find<Chart>("chartClock");
    QTest::mouseClick(window().windowHandle(), Qt::LeftButton, {},
                      chart.mapTo(&window(), QPoint(60, chart.height() / 2)));
    QTest::mouseMove(window().windowHandle(), chart.mapTo(&window(), QPoint(50, chart.height() / 2)));
    EXPECT_TRUE(comesToShow([&] { return chart.accessibleDescription().startsWith("2000 MHz"); }));
    EXPECT_EQ(monitor.watched()->key, *card.pci);
    EXPECT_FALSE(find<QPushButton>("runButton").isEnabled());

    sensors.stop();
    monitor.add({card, Clock::now(), {.reset = Reset{"it hung", {JobId{7}}}}});
    EXPECT_TRUE(comesToShow([&] { return find<QLabel>("cardState").text() == "1 reset"; }));
    EXPECT_TRUE(find<QLabel>("failure").text().endsWith("It hung. Running on it: job 7."));
}

TEST_F(MonitorViewTest, ProcessesAreSortedAndTheViewIsRemembered)
{
    const StandInCard card(0, "Card");
    card.setLoad(10);
    card.setProcess(10, "big", 2048);
    card.setProcess(9, "small", 3);
    card.setProcess(200, "Middling", 900);
    openMonitor();
    ASSERT_TRUE(comesToShow([&] { return processes() == "big Middling small"; }));
    auto& table = find<ProcessTable>();
    table.setCurrentItem(table.topLevelItem(0));
    clickHeading(ProcessTable::Pid);
    EXPECT_EQ(processes(), "small big Middling");
    EXPECT_EQ(table.currentItem()->text(ProcessTable::Name), "big");
    EXPECT_TRUE(comesToShow([&] { return chartsOf(card.key())["Memory"].endsWith("big 2.0 GiB"); }));

    clickHeading(ProcessTable::Memory);
    EXPECT_EQ(processes(), "big Middling small");
    clickHeading(ProcessTable::Memory);
    window().close();
    open();
    EXPECT_TRUE(comesToShow([&] { return processes() == "small Middling big"; }));
    press(Qt::Key_E);
    EXPECT_TRUE(find<LaunchForm>().isVisible());
    window().close();
    open();
    EXPECT_FALSE(find<MonitorView>().isVisible());
}

TEST_F(MonitorViewTest, ARunningProcessIsOfferedAlwaysAndThatCanBeChangedAndRemoved)
{
    const auto restore = qScopeGuard([home = qgetenv("HOME")] { qputenv("HOME", home); });
    qputenv("HOME", sandbox.path().c_str());
    const auto game = sandbox.write("opt/game", "#!/bin/sh\n");
    fs::permissions(game, fs::perms::owner_all);
    StandInCard(0, "Card").setProcess(9, "game", 1);
    fs::create_symlink(game, "proc/9/exe");
    openMonitor();
    ASSERT_TRUE(comesToShow([&] { return processes() == "game"; }));
    EXPECT_FALSE(find<QAction>("leashProcess").isEnabled());
    find<ProcessTable>().setCurrentItem(find<ProcessTable>().topLevelItem(0));
    trigger("leashProcess");
    ASSERT_TRUE(soon([&] { return has("alwaysProgram"); }));
    EXPECT_TRUE(find<QLabel>("alwaysExplanation").text().contains("is already running"));
    EXPECT_EQ(field("alwaysProgram"), game);

    const auto answers = [&](const char* text) {
        QTest::keyClick(&find<QLineEdit>("alwaysOptions"), Qt::Key_Return);
        return soon([&] { return find<QLabel>("alwaysMessage").text().contains(text); });
    };
    find<QSpinBox>("alwaysCap").setValue(40);
    type("alwaysOptions", "--slice soon");
    EXPECT_TRUE(answers("--slice: "));
    type("alwaysOptions", "--quiet");
    EXPECT_TRUE(answers("is not on your PATH"));
    find<AlwaysDialog>().close();
    auto& list = find<AlwaysList>();
    ASSERT_TRUE(soon([&] { return column(list, 1) == "--cap 40 --quiet" && !has("alwaysProgram"); }));
    EXPECT_TRUE(list.isVisible());
    EXPECT_TRUE(
        comesToShow([&] { return column(find<ProcessTable>(), ProcessTable::Leash) == "from its next start"; }));

    list.setCurrentItem(list.topLevelItem(0));
    trigger("changeAlways");
    EXPECT_EQ(find<QSpinBox>("alwaysCap").value(), 40);
    EXPECT_EQ(field("alwaysOptions"), "--quiet");
    find<AlwaysDialog>().close();
    trigger("removeAlways");
    ASSERT_TRUE(soon([&] { return list.topLevelItemCount() == 0; }));
    EXPECT_FALSE(fs::exists(".local"));
}

TEST_F(MonitorViewTest, EveryCapturedCardHasCharts)
{
    const auto captures = test::capturesOfRealCards();
    if (captures.empty())
        GTEST_SKIP() << "GPULEASH_CAPTURES is not set";
    for (const fs::path& card : fs::directory_iterator(captures)) {
        if (!fs::exists(card / "class"))
            continue;
        fs::remove("sys");
        fs::create_directory_symlink(card, "sys");
        openMonitor();
        const std::string pci = Json::parse(readFile(card / "expected.json")).at("pci_slot");
        EXPECT_TRUE(comesToShow([&] { return chartsOf(pci).contains("Temperature"); })) << card;
    }
}

} // namespace
} // namespace leash::ui
