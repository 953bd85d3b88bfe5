#include "tests/window/Window.h"
#include "core/base/Text.h"
#include "ui/device/CapControl.h"
#include "ui/graphs/Dashboard.h"
#include "ui/graphs/SharePlot.h"
#include "ui/jobs/JobDetails.h"
#include "ui/jobs/JobTable.h"
#include "ui/launch/LaunchForm.h"

namespace leash::ui {
namespace {

constexpr auto scaleKernel = R"(kernel void scale(global float *v, float by, uint n, local int *scratch, int2 pair)
{
    if (get_global_id(0) == 0)
        printf("<b>by</b> %d\n", (int)by);
    if (get_global_id(0) < n)
        v[get_global_id(0)] *= by;
})";

TEST_F(Window, StartsAProgramAndShowsItsOutput)
{
    open(sandbox.write("scale.cl", scaleKernel));
    find<QAction>("program").trigger();
    QTest::keyClick(&find<QLineEdit>("programCommand"), Qt::Key_Return);
    EXPECT_TRUE(find<QLabel>("programError").text().contains("Type the program"));

    const auto workloads = test::Sandbox::program().replace_filename("gpuleash-workloads");
    find<QLineEdit>("programCommand").setText(qtText(shellQuoted(workloads.string()) + " chain 64 3000 1"));
    QTest::keyClick(&find<QLineEdit>("programCommand"), Qt::Key_Return);
    ASSERT_TRUE(jobEnds());
    EXPECT_EQ(listing(), "1 done");
    EXPECT_TRUE(soon([&] { return details().contains("chain: resumable"); }));
    auto& output = find<QPlainTextEdit>("output");
    find<JobDetails>().setCurrentWidget(&output);
    EXPECT_TRUE(soon([&] { return output.toPlainText().contains("0.03"); }));
}

TEST_F(Window, AProgramThatIsNotLeashedIsNeverShownAsPausedOrCapped)
{
    open(sandbox.write("scale.cl", scaleKernel));
    window().jobs().submit({.cap = Cap::nearest(20), .program = {"sleep", "600"}});
    ASSERT_TRUE(soon([&] { return details().startsWith("sleep: not leashed"); }));
    trigger("pause");
    ASSERT_TRUE(soon([&] { return details().contains("until it is resumed"); }));
    EXPECT_EQ(listing(), "1 running");
    EXPECT_FALSE(details().contains("20 %") || details().contains("paused"));
    EXPECT_FALSE(window().jobs().areAllHeld());
}

TEST_F(Window, MakesTheFormFromABareKernelAndRunsIt)
{
    open(sandbox.write("scale.cl", scaleKernel));
    EXPECT_EQ(field("--global"), "n");
    unfold("v");
    EXPECT_EQ(field("v.count"), "n");
    EXPECT_EQ(field("pair"), "[1, 1]");
    EXPECT_EQ(find<QWidget>("scratch").accessibleName(), "scratch local int*");

    type("by", "3");
    choose("v.init", "One value");
    type("v.fill", "2");
    type("v.expect", "6");
    type("v.save", "v.npy");
    press(Qt::Key_Return);
    ASSERT_TRUE(jobEnds());
    EXPECT_EQ(listing(), "1 done") << details().toStdString();
    EXPECT_TRUE(details().contains("as expected: v"));
    EXPECT_TRUE(fs::exists(sandbox.path() / "v.npy"));

    find<JobDetails>().setCurrentIndex(1);
    EXPECT_EQ(find<QPlainTextEdit>("output").toPlainText(), "<b>by</b> 3\n");
    EXPECT_TRUE(soon([&] { return window().monitor().watched()->timeline.latencies(1h, Clock::now()).count() > 0; }));
}

TEST_F(Window, OnlyAKernelThatStepsDownLowersAPipelinesProtection)
{
    const auto protectionAfter = [&](const std::string& second) {
        sandbox.write("two.cl",
                      "kernel void a(global int *v, int n) { for (int i = 0; i < n; i++) *v = *v * 3 + i; }\n"
                      "kernel void b(global int *v, int n) {"
                          + second + "}");
        const auto job = sandbox.write("two.toml",
                                       "source = 'two.cl'\nargs = { n = 9, v = { count = 1 } }\n"
                                       "step = [{ kernel = 'a', global = 1 }, { kernel = 'b', global = 1 }]");
        EXPECT_EQ(sandbox.gpuleash({"job", job}).status, 0);
        open("two.cl");
        EXPECT_TRUE(jobEnds());
        return window().jobs().index(0, JobModel::ProtectionSection).data().toString().toStdString();
    };
    EXPECT_EQ(protectionAfter("*v += n;"), "resumable");
    EXPECT_EQ(protectionAfter("again: *v += n; if (--n) goto again;"), "range ⚠");
}

TEST_F(Window, ChoosingAKernelChangesTheFields)
{
    open(sandbox.write(
        "two.cl", "kernel void one(global int *a) {} kernel void two(global int *b) { b[get_global_id(0)] = 1; }"));
    EXPECT_TRUE(has("a"));
    QTest::keyClick(&find<QComboBox>("--kernel"), Qt::Key_Down);
    ASSERT_TRUE(soon([&] { return has("b") && !has("a"); }));
    press(Qt::Key_Return);
    ASSERT_TRUE(jobEnds());
    EXPECT_TRUE(details().startsWith("two: done")) << details().toStdString();
}

TEST_F(Window, CopiesACommandWithOnlyTheEdits)
{
    open();
    type("rounds", "7");
    type("slice", "1ms");
    EXPECT_TRUE(copiedCommand().starts_with("gpuleash job sine-chain --set rounds=7 ")) << copiedCommand();
    EXPECT_NE(copiedCommand().find("--slice 1ms"), std::string::npos);
}

TEST_F(Window, ShowsACompileErrorUntilTheFileIsMended)
{
    open(sandbox.write("broken.cl", "kernel void k(global int *v)\n{\n    v[0] = missing;\n}\n"));
    EXPECT_TRUE(formErrors().contains("broken.cl:3")) << formErrors().toStdString();
    sandbox.write("broken.cl", scaleKernel);
    EXPECT_TRUE(soon([&] { return formErrors().isEmpty() && has("by"); }));
}

TEST_F(Window, NoticesAFileThatIsMendedWhileItIsBeingOpened)
{
    open();
    find<LaunchForm>().open(sandbox.write("broken.cl", "kernel void k(global int *v) { v[0] = missing; }"));
    // The form reads the file meanwhile, but the editor cannot until events are handled.
    QTest::qSleep(500);
    sandbox.write("broken.cl", scaleKernel);
    EXPECT_TRUE(soon([&] { return formErrors().isEmpty() && has("by"); }));
}

TEST_F(Window, QueuesNothingForABadFileOrField)
{
    open(sandbox.write("bad.toml", "source = 3"), true);
    EXPECT_TRUE(formErrors().contains("bad.toml:1"));

    open(sandbox.write("scale.cl", scaleKernel));
    type("pair", "[1, ");
    press(Qt::Key_Return);
    EXPECT_TRUE(formErrors().startsWith("pair: ")) << formErrors().toStdString();
    EXPECT_EQ(listing(), "");
}

TEST_F(Window, DraggingTheCapLineAppliesAtOnceAndStoresOnRelease)
{
    open();
    auto& plot = find<SharePlot>();
    const auto at = [&](double percent) { return QPoint(plot.width() / 2, qRound(plot.yAxis->coordToPixel(percent))); };
    QTest::mouseClick(&plot, Qt::LeftButton, {}, at(20));
    EXPECT_EQ(boardCap(), Cap::initial());

    QTest::mousePress(&plot, Qt::LeftButton, {}, at(90));
    QTest::mouseMove(&plot, at(40));
    EXPECT_NEAR(boardCap().percent(), 40, 1);
    EXPECT_EQ(storedCap(), Cap::initial());
    QTest::mouseRelease(&plot, Qt::LeftButton, {}, at(40));
    EXPECT_EQ(storedCap(), boardCap());
    EXPECT_EQ(find<QSpinBox>("cap").value(), boardCap().percent());
}

TEST_F(Window, TheCapFollowsKeysAndTheCommandLine)
{
    open();
    press(Qt::Key_2, Qt::AltModifier);
    QTest::keyClick(&find<QSlider>(), Qt::Key_Left);
    EXPECT_EQ(storedCap(), Cap::nearest(49));

    test::Sandbox::gpuleash({"cap", "12.25"});
    EXPECT_TRUE(soon([&] { return find<QSlider>().value() == 12; }));
    EXPECT_EQ(boardCap(), Cap::nearest(12.25));
}

TEST_F(Window, SetsAutoAndItsLimits)
{
    open();
    press(Qt::Key_5, Qt::AltModifier);
    find<QSpinBox>("floor").setValue(30);
    find<QSpinBox>("maxPower").setValue(120);
    auto& plot = find<SharePlot>();
    find<Dashboard>().redraw();
    QTest::mouseClick(&plot, Qt::LeftButton, {}, QPoint(plot.width() / 2, qRound(plot.yAxis->coordToPixel(100))));
    EXPECT_EQ(storedCap(), Cap::automatic());
    EXPECT_EQ(Board().ledgerOf("cpu").limits(), (CapLimits{.floor = Cap::nearest(30), .powerW = 120}));

    find<QCheckBox>("jobAuto").setChecked(true);
    EXPECT_NE(copiedCommand().find("--cap auto"), std::string::npos);
}

TEST_F(Window, UnderAutoTheSliderFollowsTheCapInForce)
{
    open();
    press(Qt::Key_5, Qt::AltModifier);
    Board board;
    board.changeLimits("cpu", [](CapLimits& limits) { limits.powerW = 100; });
    board.changeLedger(window().monitor().watched()->place,
                       [](Ledger& ledger) { ledger.setCeiling(Clock::now(), {Cap::nearest(35), CapReason::Power}); });
    EXPECT_TRUE(soon([&] { return find<QSlider>().value() == 35; }));
    EXPECT_EQ(find<QSpinBox>("cap").value(), 35);
    EXPECT_EQ(storedCap(), Cap::automatic());
}

TEST_F(Window, TheGraphsListOnlyTheSensorsThatADeviceHas)
{
    open();
    window().monitor().watched()->timeline.add(Clock::now(), Reading{.powerW = 50});
    find<Dashboard>().redraw();
    EXPECT_TRUE(find<QLabel>("sensorPower").isVisible());
    EXPECT_FALSE(find<QLabel>("sensorFan").isVisible());
}

TEST_F(Window, NoButtonIsCrushedOnASmallScreen)
{
    open();
    window().resize(1256, 664);
    trigger("split");
    for (const auto* page : {"graphs", "history", "monitorView"}) {
        trigger(page);
        QTest::qWait(50);
        EXPECT_EQ(window().size(), QSize(1256, 664));
        for (const auto* button : window().findChildren<QToolButton*>()) {
            EXPECT_TRUE(!button->isVisible()
                        || button->width() > button->fontMetrics().size(Qt::TextShowMnemonic, button->text()).width())
                << page << ": " << button->text().toStdString();
        }
    }
}

TEST_F(Window, InTheDarkTheChosenPresetAndEmptyBoxesStandOut)
{
    open();
    applyTheme(Theme::Dark);
    press(Qt::Key_2, Qt::AltModifier);
    find<QToolButton>("options").click();
    QTest::qWait(1);
    const auto presets = find<CapControl>().findChildren<QToolButton*>();
    const auto saturationOf = [](QWidget* button) { return button->grab().toImage().pixelColor(4, 6).saturation(); };
    EXPECT_GT(saturationOf(presets.at(1)), saturationOf(presets.at(0)) + 50);
    const auto box = find<QCheckBox>("jobAuto").grab().toImage();
    EXPECT_GT(box.pixelColor(0, box.height() / 2).lightness(), 120);
    applyTheme(Theme::System);
}

TEST_F(Window, PausesReordersAndCancels)
{
    open();
    type("rounds", "2_000_000_000");
    find<QSpinBox>("jobCap").setValue(1);
    for (int job = 0; job < 3; ++job)
        press(Qt::Key_Return);
    ASSERT_TRUE(lists("1 running, 2 queued, 3 queued"));

    press(Qt::Key_Up);
    ASSERT_TRUE(lists("1 running, 3 queued, 2 queued"));
    press(Qt::Key_P);
    ASSERT_TRUE(lists("1 running, 3 paused, 2 queued"));
    find<QAction>("pauseAll").trigger();
    ASSERT_TRUE(lists("1 paused, 3 paused, 2 paused"));
    EXPECT_TRUE(soon([&] { return find<QLabel>("state").text().endsWith("Paused"); }));
    find<QAction>("pauseAll").trigger();

    find<QSlider>().setFocus();
    press(Qt::Key_Delete, Qt::NoModifier);
    ASSERT_TRUE(lists("1 running, 3 queued, 2 queued"));
    find<JobTable>().setFocus();
    press(Qt::Key_Delete, Qt::NoModifier);
    ASSERT_TRUE(lists("1 running, 2 queued, 3 cancelled"));
    press(Qt::Key_Home, Qt::NoModifier);
    press(Qt::Key_Delete, Qt::NoModifier);
    EXPECT_TRUE(lists("2 running, 3 cancelled, 1 cancelled"));
}

TEST_F(Window, RemembersItsState)
{
    open(sandbox.write("scale.cl", scaleKernel));
    type("by", "2.5");
    type("slice", "3ms");
    press(Qt::Key_3);
    auto& splitter = *qobject_cast<QSplitter*>(find<LaunchForm>().parentWidget());
    splitter.setSizes({400, splitter.width() - 400 - splitter.handleWidth()});
    window().close();

    open();
    EXPECT_EQ(field("by"), "2.5");
    EXPECT_EQ(field("slice"), "3ms");
    EXPECT_EQ(find<Dashboard>().length(), 10min);
    EXPECT_EQ(qobject_cast<QSplitter*>(find<LaunchForm>().parentWidget())->sizes().front(), 400);
}

TEST_F(Window, OpensWithTheFirstReleasesSettings)
{
    auto settings = qtText(readFile(GPULEASH_SOURCE "/tests/releases/5c9e1c9/config/window.ini"));
    settings.replace("/tmp/sample/scale.toml", qtText(sandbox.write("scale.cl", scaleKernel).string()));
    replaceFile(folders::config() / "window.ini", settings.toStdString());
    open();
    EXPECT_TRUE(has("by"));
    EXPECT_EQ(field("slice"), "4ms");
    EXPECT_EQ(find<QSpinBox>("jobCap").value(), 35);
    EXPECT_EQ(field("programCommand"), "clpeak --kernel-latency");
    EXPECT_EQ(find<Dashboard>().length(), 1min);
    EXPECT_LT(QApplication::palette().window().color().lightness(), 128);
    applyTheme(Theme::System);
}

TEST_F(Window, MarkupInANameStaysText)
{
    open(sandbox.write("<h1>big.cl", "#error <img src=x>\n"), true);
    ASSERT_TRUE(jobEnds());
    EXPECT_TRUE(formErrors().contains("<img src=x>"));
    EXPECT_TRUE(details().startsWith("<h1>big: failed"));
    for (const auto* label : window().findChildren<QLabel*>())
        EXPECT_TRUE(label->textFormat() == Qt::PlainText || !label->text().contains('<'))
            << label->text().toStdString();
    const auto toolTip = window().jobs().index(0, JobModel::NameSection).data(Qt::ToolTipRole).toString();
    EXPECT_TRUE(QTextDocumentFragment::fromHtml(toolTip).toPlainText().endsWith("<h1>big.cl"));
}

TEST_F(Window, FollowsThePalette)
{
    open();
    const auto plotIsDark = [&] { return find<SharePlot>().grab().toImage().pixelColor(0, 0).lightness() < 128; };
    EXPECT_FALSE(plotIsDark());
    QApplication::setPalette(QPalette(Qt::black));
    EXPECT_TRUE(soon(plotIsDark));
    EXPECT_GT(find<QLabel>("state").palette().windowText().color().lightness(), 128);
    applyTheme(Theme::System);
    EXPECT_TRUE(soon([&] { return !plotIsDark(); }));
}

TEST_F(Window, TabGoesThroughTheFieldsInOrder)
{
    open();
    find<QLineEdit>("--global").setFocus();
    for (const auto* next : {"--local", "n", "rounds", "v", "options", "runButton"}) {
        press(Qt::Key_Tab, Qt::NoModifier);
        EXPECT_EQ(QApplication::focusWidget()->objectName().toStdString(), next);
    }
}

/// Leaves a loader without drivers for as long as it lasts.
auto withoutDrivers(const char* variable, const fs::path& emptyFolder)
{
    const auto before = qgetenv(variable);
    qputenv(variable, emptyFolder.c_str());
    return qScopeGuard([=] { qputenv(variable, before); });
}

TEST_F(Window, SaysWhenThereIsNoDevice)
{
    const auto openCl = withoutDrivers("OCL_ICD_VENDORS", sandbox.path());
    const auto vulkan = withoutDrivers("VK_ICD_FILENAMES", sandbox.path());
    open({}, true);
    EXPECT_TRUE(find<QLabel>("notice").text().contains("driver"));
    EXPECT_FALSE(find<QPushButton>("runButton").isEnabled());
    press(Qt::Key_2, Qt::AltModifier);
    EXPECT_EQ(listing(), "");
}

TEST_F(Window, ADeviceThatOnlyVulkanOffersIsShownButRunsNoJobFile)
{
    const auto openCl = withoutDrivers("OCL_ICD_VENDORS", sandbox.path());
    open({}, true);
    ASSERT_TRUE(window().monitor().device());
    EXPECT_EQ(window().monitor().device()->platform, "Vulkan");
    EXPECT_FALSE(find<QPushButton>("runButton").isEnabled());
}

TEST_F(Window, DoesNotDrawWhileHidden)
{
    open();
    window().hide();
    int replots = 0;
    QObject::connect(&find<SharePlot>(), &QCustomPlot::afterReplot, &find<SharePlot>(), [&] { ++replots; });
    find<Dashboard>().redraw();
    window().monitor().collect();
    EXPECT_EQ(replots, 0);
}

} // namespace
} // namespace leash::ui
