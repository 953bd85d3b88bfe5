#include "ui/graphs/Graphs.h"
#include "tests/window/Window.h"
#include "ui/graphs/Dashboard.h"
#include "ui/graphs/HoverCard.h"
#include "ui/graphs/LanePlot.h"
#include "ui/graphs/LatencyPlot.h"
#include "ui/graphs/OverviewPlot.h"
#include "ui/graphs/RecordedGraphs.h"
#include "ui/graphs/SensorPlot.h"
#include "ui/graphs/SharePlot.h"

namespace leash::ui {
namespace {

constexpr JobId shownJob{7};

/// Two seconds of building, then a dispatch of 2 ms after each wait of 6 ms, and one of 40 ms a fifth of the way in.
DispatchRecord playJob(Timeline& timeline, Span span)
{
    timeline.add(JobPhase{shownJob, Phase::Building, {span.start, span.start + 2s}});
    timeline.add(JobPhase{shownJob, Phase::Dispatching, {span.start + 2s, span.end}});
    std::optional<DispatchRecord> spike;
    DispatchRecord record{shownJob, 0, {span.start, span.start + 2s}, {}, 6ms, {.groups = 64, .launchGroups = 4096}};
    record.piece.kernel = "<b>blur";
    while (record.span.end < span.end) {
        const bool isSpike = !spike && record.span.end > span.start + span.length() / 5;
        record.charged = isSpike ? 40ms : 2ms;
        record.span = {record.span.end + 6ms, record.span.end + 6ms + record.charged};
        record.piece.firstGroup = isSpike ? 1000 : 0;
        timeline.add(record);
        spike = isSpike ? record : spike;
    }
    for (auto time = span.start; time <= span.end; time += 250ms)
        timeline.add(time, Reading{.powerW = time < middleOf(span) ? 100 : 200});
    return spike.value();
}

/// The graphs of the real window, which hold a made-up job of the last minute.
class GraphsTest : public Window {
protected:
    void openOnJob()
    {
        open();
        graphs = find<Dashboard>().findChild<Graphs*>();
        auto& timeline = window().monitor().watched()->timeline = Timeline();
        job = {Clock::now() - 62s, Clock::now() - 2s};
        spike = playJob(timeline, job);
        find<Dashboard>().redraw();
        graphs->setFocus();
    }

    template <class T>
    T& part(const QString& name = {})
    {
        return *graphs->findChild<T*>(name);
    }

    TimeAxis& axis() { return graphs->axis(); }
    void key(Qt::Key which) { QTest::keyClick(graphs->window()->windowHandle(), which); }

    void look(Span span)
    {
        axis().setView(span);
        graphs->redraw();
    }

    std::string figure(const char* name)
    {
        graphs->redraw();
        return part<QLabel>(name).text().toStdString();
    }

    QPoint pointOf(const DispatchRecord& record)
    {
        auto& plot = part<LatencyPlot>();
        return QPointF(plot.xOf(record.span.end), plot.yAxis->coordToPixel(toSeconds(record.span.length()))).toPoint();
    }

    QString hover(QWidget& plot, QPoint point)
    {
        QTest::mouseMove(graphs->window()->windowHandle(), plot.mapTo(graphs->window(), point));
        QStringList lines;
        for (const auto* label : part<HoverCard>().findChildren<QLabel*>())
            lines << (label->isVisible() ? label->text() : QString());
        return lines.join('\n');
    }

    static void drag(QWidget& plot, double from, double to, Qt::KeyboardModifiers modifiers = {})
    {
        const int y = plot.height() / 2;
        QTest::mousePress(&plot, Qt::LeftButton, modifiers, {qRound(from), y});
        QTest::mouseMove(&plot, {qRound(to), y});
        QTest::mouseRelease(&plot, Qt::LeftButton, modifiers, {qRound(to), y});
    }

    static void turnWheel(QWidget& plot, QPointF point, int notches)
    {
        QWheelEvent event(point, plot.mapToGlobal(point), {}, {0, 120 * notches}, {}, {}, Qt::NoScrollPhase, false);
        QApplication::sendEvent(&plot, &event);
    }

    /// Whether the latency graph has a dot within a few pixels of where the spike belongs.
    bool showsSpike()
    {
        graphs->redraw();
        const auto image = part<LatencyPlot>().grab(QRect(pointOf(spike) - QPoint(3, 2), QSize(7, 5))).toImage();
        for (int pixel = 0; pixel < image.width() * image.height(); ++pixel) {
            if (image.pixel(pixel % image.width(), pixel / image.width())
                == colorOf(Tone::Accent, graphs->palette()).rgb())
                return true;
        }
        return false;
    }

    void exportAs(const char* action, const fs::path& path)
    {
        part<QAction>(action).trigger();
        auto& dialog = *graphs->window()->findChildren<QFileDialog*>().back();
        dialog.findChild<QLineEdit*>("fileNameEdit")->setText(qtText(path.string()));
        static_cast<QDialog&>(dialog).accept();
    }

    Graphs* graphs = nullptr;
    Span job;
    DispatchRecord spike;
};

TEST_F(GraphsTest, TheWheelZoomsFromAnHourToOneDispatchAndKeepsTheSpikeInSight)
{
    openOnJob();
    press(Qt::Key_4);
    while (axis().view().length() > 100ms) {
        ASSERT_TRUE(showsSpike()) << formatDuration(axis().view().length());
        turnWheel(part<LatencyPlot>(), {part<LatencyPlot>().xOf(spike.span.end), 10}, 2);
    }
    EXPECT_FALSE(axis().isLive());
    EXPECT_FALSE(find<QAction>("live").isChecked());
    EXPECT_TRUE(showsSpike());
    for (const auto* plot : graphs->findChildren<TimePlot*>())
        EXPECT_TRUE(plot->isHidden() || plot->xAxis->range() == part<SharePlot>().xAxis->range());

    const auto card = hover(part<LatencyPlot>(), pointOf(spike) - QPoint(10, 0));
    for (const auto* text :
         {"Job 7", "kernel <b>blur", "64 work-groups, up to no. 1,064 of 4,096", "waited 6.00 ms, ran 40.0 ms"})
        EXPECT_TRUE(card.contains(text)) << card.toStdString();
    EXPECT_EQ(figure("sensorPower"), "100 W");

    key(Qt::Key_L);
    EXPECT_TRUE(axis().isLive());
    EXPECT_GT(axis().view().end, job.end);
}

TEST_F(GraphsTest, DragsAndKeysMoveTheViewOnlyWhileAGraphHasTheFocus)
{
    openOnJob();
    auto& plot = part<LatencyPlot>();
    const auto grabbed = plot.timeAt(200);
    drag(plot, 200, 400);
    EXPECT_NEAR(toMilliseconds(plot.timeAt(400) - grabbed), 0, 1);

    const auto view = axis().view();
    window().monitor().collect();
    key(Qt::Key_Left);
    EXPECT_EQ(axis().view().end, view.end - 2s);
    key(Qt::Key_Plus);
    EXPECT_EQ(axis().view().length(), 5s);
    key(Qt::Key_Home);
    EXPECT_EQ(axis().view().start, job.start);

    find<QSlider>().setFocus();
    key(Qt::Key_End);
    EXPECT_FALSE(axis().isLive());
    QTest::mouseClick(window().windowHandle(), Qt::LeftButton, {}, plot.mapTo(&window(), QPoint(200, 10)));
    key(Qt::Key_End);
    EXPECT_TRUE(axis().isLive());
}

TEST_F(GraphsTest, TheOverviewsWindowIsDraggedAndStretched)
{
    openOnJob();
    auto& strip = part<OverviewPlot>();
    drag(strip, strip.xOf(middleOf(axis().view())), strip.xOf(job.start + 20s));
    EXPECT_NEAR(toSeconds(axis().view().start - job.start), 15, 0.5);
    EXPECT_EQ(axis().view().length(), 10s);
    drag(strip, strip.xOf(axis().view().end), strip.xOf(job.start + 40s));
    EXPECT_NEAR(toSeconds(axis().view().length()), 25, 0.5);
    drag(strip, strip.xOf(job.start + 50s), strip.width());
    EXPECT_TRUE(axis().isLive());
}

TEST_F(GraphsTest, ASelectionTellsBuildWaitAndRunApart)
{
    openOnJob();
    look({job.start - 1s, job.start + 9s});
    auto& lanes = part<LanePlot>();
    EXPECT_TRUE(hover(lanes, {qRound(lanes.xOf(job.start + 1s)), lanes.height() / 2}).contains("building for 2.0 s"));

    drag(lanes, lanes.xOf(job.start + 500ms), lanes.xOf(job.start + 8s), Qt::ShiftModifier);
    EXPECT_EQ(figure("statistics"), "Selected: 7.5 s");
    EXPECT_EQ(figure("buildTime"), "1.5 s");
    EXPECT_EQ(figure("waitTime"), "4.5 s");
    EXPECT_EQ(figure("runTime"), "1.5 s");
    EXPECT_NEAR(std::stod(figure("meanShare")), 20, 0.15);
    EXPECT_NEAR(std::stod(figure("dispatchCount")), 750, 2);

    key(Qt::Key_Z);
    EXPECT_EQ(axis().view().length(), axis().selection()->length());
    key(Qt::Key_Escape);
    look(job);
    EXPECT_EQ(figure("longestDispatch"), "40 ms");
    key(Qt::Key_M);
    EXPECT_EQ(figure("statistics"), "Selected: 40 ms");
    EXPECT_EQ(figure("dispatchCount"), "1");
}

TEST_F(GraphsTest, AnEnlargedSensorLinesUpWithTheOtherGraphs)
{
    openOnJob();
    part<QAction>("enlargePower").trigger();
    auto& plot = part<SensorPlot>("enlargedSensor");
    look(job);
    EXPECT_TRUE(soon([&] { return plot.xOf(job.end) == part<SharePlot>().xOf(job.end); }));
    EXPECT_TRUE(plot.yAxis->range().contains(100) && plot.yAxis->range().contains(200));
    EXPECT_EQ(figure("sensorPower"), "150 W");
}

TEST_F(GraphsTest, ExportsPicturesAndSaysWhenItCannot)
{
    openOnJob();
    exportAs("exportPng", sandbox.path() / "a b");
    exportAs("exportPdf", sandbox.path() / "a b");
    ASSERT_TRUE(soon([] { return fs::exists("a b.png") && fs::exists("a b.pdf"); }));
    const QImage image("a b.png");
    EXPECT_EQ(image.width(), 2 * graphs->width());
    auto& plot = part<LatencyPlot>();
    const auto dot = plot.mapTo(graphs, QPoint(plot.width() / 4, qRound(plot.yAxis->coordToPixel(0.002))));
    EXPECT_EQ(image.pixel(2 * dot.x(), 2 * (dot.y() - graphs->height()) + image.height()),
              colorOf(Tone::Accent, graphs->palette()).rgb());
    const auto pdf = readFile("a b.pdf");
    EXPECT_TRUE(pdf.starts_with("%PDF") && pdf.find("/Type /Font") != pdf.npos
                && pdf.find("/Subtype /Image") == pdf.npos);

    exportAs("exportPng", sandbox.path() / "a b.png" / "c");
    ASSERT_TRUE(soon([&] { return window().findChild<QMessageBox*>(); }));
    EXPECT_TRUE(find<QMessageBox>().text().contains("a b.png/c.png"));
}

TEST_F(GraphsTest, AViewOfThePastIsNotDrawnAgain)
{
    openOnJob();
    look({job.start, job.start + 10s});
    QTest::qWait(1);
    int replots = 0;
    const QObject context;
    QObject::connect(&part<SharePlot>(), &QCustomPlot::afterReplot, &context, [&] { ++replots; });
    window().monitor().collect();
    hover(part<LatencyPlot>(), {200, 20});
    EXPECT_TRUE(axis().cursor());
    EXPECT_EQ(replots, 0);
}

TEST_F(GraphsTest, ARecordingOfHoursHasTheSameTools)
{
    job = {Instant(1h), Instant(4h)};
    const auto timeline = std::make_shared<Timeline>(job.length());
    spike = playJob(*timeline, job);
    RecordedGraphs recorded;
    recorded.resize(930, 400);
    recorded.display({timeline, job, "blur", 2ms});
    recorded.show();
    ASSERT_TRUE(QTest::qWaitForWindowActive(&recorded));
    recorded.setFocus();
    graphs = recorded.findChild<Graphs*>();
    EXPECT_EQ(figure("statistics"), "In view: 3.0 h");
    EXPECT_EQ(figure("meanShare"), "25.0 %");
    EXPECT_TRUE(showsSpike());

    key(Qt::Key_M);
    EXPECT_TRUE(showsSpike());
    EXPECT_TRUE(hover(part<LatencyPlot>(), pointOf(spike)).contains("from 0:36:00.014 to 0:36:00.054"));
    key(Qt::Key_End);
    EXPECT_EQ(axis().view().end, job.end);
    EXPECT_FALSE(axis().isLive());
    key(Qt::Key_0);
    EXPECT_EQ(axis().view().length(), 3h);
}

TEST_F(GraphsTest, ARealJobsDispatchesSayWhatTheyRanAndHowLongTheyWaited)
{
    open();
    sandbox.write("k.toml", "source = 'k.cl'\nglobal = 65536\nlocal = 64\n[args]\nv = { count = 65536 }");
    const auto& timeline = window().monitor().watched()->timeline;
    for (const std::string protection : {"resumable", "range"}) {
        // A new number keeps any cache from sparing the build.
        sandbox.write("k.cl",
                      fmt::format("kernel void spin(global uint *v) {{ uint h = {}u; for (int i = 0; i < 3000; ++i) "
                                  "h = h * h + i; v[get_global_id(0)] = h; }}",
                                  Clock::now().time_since_epoch().count() % 1000000));
        const auto start = Clock::now();
        const auto id = test::Sandbox::detach("k.toml", {"--cap", "25", "--slice", "2ms", "--protection", protection});
        ASSERT_TRUE(soon([&] { return listing().starts_with(id + " done"); })) << listing();
        window().monitor().collect();

        const Span span{start, Clock::now()};
        std::uint64_t started = 0;
        const auto records = timeline.dispatches(span, 100'000).value();
        for (const auto& record : records) {
            EXPECT_EQ(record.piece.kernel.str(), "spin");
            EXPECT_EQ(record.piece.launchGroups, 1024U);
            EXPECT_TRUE(protection == "range" ? record.piece.firstGroup == started
                                              : record.piece.firstGroup <= started);
            started = record.piece.firstGroup + record.piece.groups;
        }
        EXPECT_EQ(started, 1024U);
        const auto times = timeline.activity(span).total();
        EXPECT_GT(times.waited, 0ns);
        EXPECT_LT(times.waited + times.ran, span.length());
        EXPECT_GT(std::ranges::count(timeline.phases(span), Phase::Building, &JobPhase::phase), 0);
    }
}

} // namespace
} // namespace leash::ui
