#include "core/history/store/History.h"
#include "tests/window/Window.h"
#include "ui/graphs/RecordedGraphs.h"
#include "ui/history/HistoryPage.h"
#include "ui/history/OverlayPlot.h"
#include "ui/launch/LaunchForm.h"
#include "ui/sweep/SweepPage.h"

#include <QSignalSpy>

namespace leash::ui {
namespace {

/// Drives a page on its own, beside a real queue.
class Pages : public testing::Test {
protected:
    void TearDown() override
    {
        m_page.reset();
        QThreadPool::globalInstance()->waitForDone();
    }

    template <class Page>
    Page& show(std::unique_ptr<Page> page)
    {
        auto& shown = *page;
        m_page = std::move(page);
        shown.resize(930, 430);
        shown.show();
        EXPECT_TRUE(QTest::qWaitForWindowActive(&shown));
        return shown;
    }

    template <class T>
    T& find(const char* name = nullptr)
    {
        auto* found = m_page->findChild<T*>(name ? QString(name) : QString());
        if (!found)
            throw std::runtime_error(fmt::format("the page has no {}", name ? name : "such part"));
        return *found;
    }

    /// One column of a table, as "3 2 1".
    QString column(const char* table, int index)
    {
        QStringList cells;
        for (QTreeWidgetItemIterator item(&find<QTreeWidget>(table)); *item; ++item)
            cells.append((*item)->text(index));
        return cells.join(' ');
    }

    void type(const char* name, const QString& text)
    {
        find<QLineEdit>(name).selectAll();
        QTest::keyClicks(&find<QLineEdit>(name), text);
    }

    bool lists(const QString& ids)
    {
        return soon([&] { return column("pastJobs", 0) == ids; });
    }

    bool shows(const char* view, const QString& text)
    {
        return soon([&] {
            const auto* found = m_page->findChild<QPlainTextEdit*>(view);
            return found && found->toPlainText().contains(text);
        });
    }

    JobRequest requestFor(int constant) const
    {
        sandbox.write("k.cl", fmt::format("kernel void k(global int *v, int n) {{ v[0] = n + {}; }}\n", constant));
        return {.file = sandbox.write("k.toml",
                                      "source = 'k.cl'\nglobal = 4\n[args]\nn = 4\nv = { count = 1, save = 'v.csv' }"),
                .outFolder = sandbox.path()};
    }

    const test::Sandbox sandbox;
    Board board;
    JobModel jobs{board};

private:
    std::unique_ptr<QWidget> m_page;
};

TEST_F(Pages, NeitherDoesAnythingUntilItIsShown)
{
    HistoryPage past(jobs);
    const Monitor monitor(board, {}, {"sys", "proc"});
    LaunchForm form(monitor);
    SweepPage sweeps(jobs, form);
    QSignalSpy refreshes(&jobs, &JobModel::refreshed);
    ASSERT_TRUE(refreshes.wait(120'000));
    EXPECT_TRUE(past.children().empty() && sweeps.children().empty());
    EXPECT_FALSE(fs::exists(history::History().path()));
}

TEST_F(Pages, PastJobsAreListedComparedReopenedAndRunAgain)
{
    auto& page = show(std::make_unique<HistoryPage>(jobs));
    jobs.submit(requestFor(10));
    ASSERT_TRUE(lists("1"));
    EXPECT_FALSE(find<QAction>("compare").isEnabled());
    auto later = requestFor(20);
    later.overrides.settings = {"n=5"};
    jobs.submit(later);
    ASSERT_TRUE(lists("2 1"));
    EXPECT_TRUE(shows("pastDetails", "k: done, job 1"));

    auto& table = find<QTreeWidget>("pastJobs");
    QTest::keyClick(&table, Qt::Key_Up);
    find<QAction>("compare").trigger();
    EXPECT_TRUE(shows("differences", "+ --set n=5"));
    EXPECT_TRUE(shows("differences", "-kernel void k(global int *v, int n) { v[0] = n + 10; }"));
    EXPECT_TRUE(find<QLabel>("historyTitle").text().startsWith("Job 2 is"));
    EXPECT_EQ(find<QLabel>("outputVerdict").text(), "Outputs differ: v");
    find<QAction>("backToHistory").trigger();

    QTest::keyClick(&table, Qt::Key_Down);
    std::optional<JobRequest> opened;
    QObject::connect(&page, &HistoryPage::openRequested, [&](const JobRequest& request) { opened = request; });
    find<QAction>("reopen").trigger();
    ASSERT_TRUE(soon([&] { return opened && !table.isVisible(); }));
    EXPECT_TRUE(find<RecordedGraphs>().isVisible());
    EXPECT_NE(readFile(JobFile::load(opened->file).source).find("n + 10"), std::string::npos);
    find<QAction>("backToHistory").trigger();

    find<QAction>("runAgain").trigger();
    ASSERT_TRUE(lists("3 2 1"));
    EXPECT_EQ(readFile("rerun-1/v.csv") + readFile("v.csv"), "14\n25\n");

    find<QAction>("exportPast").trigger();
    auto& dialog = find<QFileDialog>();
    dialog.findChild<QLineEdit*>("fileNameEdit")->setText(qtText((sandbox.path() / "trace.json").string()));
    static_cast<QDialog&>(dialog).accept();
    ASSERT_TRUE(soon([] { return fs::exists("trace.json"); }));
    EXPECT_TRUE(Json::parse(readFile("trace.json")).contains("traceEvents"));

    type("historyFilter", "N=5");
    ASSERT_TRUE(lists("2"));
    find<QAction>("deletePast").trigger();
    ASSERT_TRUE(lists(""));
    find<QLineEdit>("historyFilter").clear();
    EXPECT_TRUE(lists("3 1"));
}

TEST_F(Pages, TheLimitIsSetAndFaultsAreTold)
{
    replaceFile(history::History().path(), "not a database, by a long way");
    show(std::make_unique<HistoryPage>(jobs));
    EXPECT_TRUE(soon([&] { return find<QLabel>("historyNotice").text().contains("set aside"); }));
    const auto enter = [&](const QString& text) {
        auto& field = find<QComboBox>("historyLimit");
        field.setEditText(text);
        QTest::keyClick(&field, Qt::Key_Return);
    };
    enter("lots");
    EXPECT_TRUE(soon([&] { return find<QLabel>("historyMessage").text().contains("not a size"); }));
    enter("20M");
    EXPECT_TRUE(soon([] { return history::SizeLimit::load().bytes == 20 << 20; }));
}

TEST_F(Pages, ClearingAsksFirst)
{
    sandbox.gpuleash({"run", "--", "true"});
    show(std::make_unique<HistoryPage>(jobs));
    ASSERT_TRUE(lists("1"));
    for (const auto answer : {QMessageBox::Cancel, QMessageBox::Yes}) {
        EXPECT_EQ(history::History().list().size(), 1);
        QTimer::singleShot(0, &jobs, [&] { find<QMessageBox>().button(answer)->click(); });
        find<QAction>("clearHistory").trigger();
        QThreadPool::globalInstance()->waitForDone();
    }
    EXPECT_TRUE(lists(""));
}

TEST(Replay, AThinnedJobKeepsItsShareAndItsSpike)
{
    history::Recording recording{{.length = 100s}};
    for (Instant time; time < Instant(100s); time += 10ms) {
        const Duration length = time == Instant(42s) ? 9ms : 4ms;
        recording.dispatches.add(history::DispatchGroup::of({.span = {time, time + length}, .charged = length}), 500);
    }
    const auto [timeline, span] = Replay::of(recording);
    EXPECT_NEAR(timeline->activity(span).share(), 0.4, 0.001);
    EXPECT_NEAR(toSeconds(timeline->activity(span).total().ran), 40.005, 0.001);
    EXPECT_LT(timeline->activity(span).peakShare, 0.45);
    EXPECT_EQ(timeline->activity(span).longest.value().span.start, Instant(42s));
}

TEST(Overlay, BeginsAtTheFirstDispatch)
{
    history::Recording recording{{.length = 9s}};
    for (Instant time(7s); time < Instant(8s); time += 10ms)
        recording.dispatches.add(history::DispatchGroup::of({.span = {time, time + 4ms}, .charged = 4ms}), 500);
    const auto curves = OverlayCurves::of(recording);
    EXPECT_NEAR(curves.length, 0.994, 1e-6);
    EXPECT_LT(curves.latencies.first().x(), 0.01);
    EXPECT_NEAR(curves.share.at(curves.share.size() / 2).y(), 40, 4);
}

} // namespace
} // namespace leash::ui
