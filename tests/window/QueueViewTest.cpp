#include "tests/window/Window.h"
#include "ui/device/CapControl.h"
#include "ui/jobs/JobTable.h"
#include "ui/launch/LaunchForm.h"

namespace leash::ui {
namespace {

class QueueViewTest : public Window {
protected:
    void queueEndlessJobs(int count)
    {
        open();
        type("rounds", "2_000_000_000");
        find<QSpinBox>("jobCap").setValue(5);
        for (int job = 0; job < count; ++job)
            press(Qt::Key_Return);
        auto& splitter = *qobject_cast<QSplitter*>(find<LaunchForm>().parentWidget()->parentWidget());
        splitter.setSizes({1, 1});
    }

    QString cell(int row, int section) { return window().jobs().index(row, section).data().toString(); }
    QRect cellRect(int row, int section) { return find<JobTable>().visualRect(window().jobs().index(row, section)); }

    void dragRow(int row, int y)
    {
        auto* viewport = find<JobTable>().viewport();
        const auto from = cellRect(row, JobModel::NameSection).center();
        QTest::mousePress(viewport, Qt::LeftButton, {}, from);
        QTest::mouseMove(viewport, {from.x(), y});
        QTest::mouseRelease(viewport, Qt::LeftButton, {}, {from.x(), y});
    }

    void runProgram(const QString& command)
    {
        trigger("program");
        find<QLineEdit>("programCommand").setText(command);
        QTest::keyClick(&find<QLineEdit>("programCommand"), Qt::Key_Return);
    }
};

TEST_F(QueueViewTest, ARunningJobShowsItsShareAndItsCapIsChangedInTheList)
{
    queueEndlessJobs(1);
    ASSERT_TRUE(
        soon([&] { return listing() == "1 running" && cell(0, JobModel::ShareSection).chopped(1).toDouble() > 0; }));
    EXPECT_EQ(cell(0, JobModel::CapSection), "5 %");

    QTest::mouseClick(find<JobTable>().viewport(), Qt::LeftButton, {}, cellRect(0, JobModel::CapSection).center());
    auto& slider = *find<JobTable>().findChild<QSlider*>();
    slider.setSliderDown(true);
    for (int percent = 6; percent <= 30; ++percent)
        slider.setValue(percent);
    slider.setSliderDown(false);
    ASSERT_TRUE(soon([&] { return cell(0, JobModel::CapSection) == "30 %"; }));
    EXPECT_EQ(test::Sandbox::describe("1")["cap_setting"], 30);
    EXPECT_EQ(boardCap(), Cap::initial());

    window().jobs().cancelAll();
    EXPECT_TRUE(soon([&] { return !has("ownCap"); }));
}

TEST_F(QueueViewTest, RowsAreDraggedAndRunNow)
{
    queueEndlessJobs(4);
    ASSERT_TRUE(lists("1 running, 2 queued, 3 queued, 4 queued"));
    dragRow(3, 0);
    ASSERT_TRUE(lists("1 running, 4 queued, 2 queued, 3 queued"));
    dragRow(1, cellRect(2, 0).bottom());
    ASSERT_TRUE(lists("1 running, 2 queued, 4 queued, 3 queued"));
    trigger("runNow");
    EXPECT_TRUE(lists("1 running, 4 running, 2 queued, 3 queued"));
}

TEST_F(QueueViewTest, EndingAProgramAsksFirst)
{
    open();
    runProgram("sleep 600");
    ASSERT_TRUE(lists("1 running"));
    trigger("cancel");
    EXPECT_TRUE(find<QMessageBox>().text().startsWith("End sleep?"));
    QTest::keyClick(&find<QMessageBox>(), Qt::Key_Return);
    ASSERT_TRUE(soon([&] { return !has("endProgram"); }));
    EXPECT_EQ(test::Sandbox::describe("1")["activity"], "not leashed");

    trigger("cancel");
    find<QPushButton>("endProgram").click();
    EXPECT_TRUE(lists("1 cancelled"));
}

TEST_F(QueueViewTest, OneJobsOptionsDoNotLeakIntoTheNext)
{
    open();
    find<QSpinBox>("jobCap").setValue(20);
    type("jobName", "trial");
    type("slice", "1ms");
    EXPECT_NE(copiedCommand().find("--name trial --cap 20 --slice 1ms"), std::string::npos);

    sandbox.write("first.sh", "");
    find<QSpinBox>("programCap").setValue(30);
    runProgram("sh first.sh");
    runProgram("true");
    ASSERT_TRUE(lists("2 done, 1 done"));
    const auto& jobs = window().jobs().jobs();
    EXPECT_EQ(jobs[1].record.request.commandLine(), "gpuleash run --cap 30 -- sh first.sh");
    EXPECT_EQ(cell(1, JobModel::NameSection), "first.sh");
    EXPECT_EQ(jobs[0].record.request.commandLine(), "gpuleash run -- true");

    find<LaunchForm>().open(sandbox.write("other.cl", "kernel void other(global int *w) {}"));
    ASSERT_TRUE(soon([&] { return has("w"); }));
    const auto request = find<LaunchForm>().request().value();
    EXPECT_TRUE(request.cap.isOff() && !request.cut.slice && !request.givenName);
}

} // namespace
} // namespace leash::ui
