#include "ui/sweep/SweepPage.h"

#include "core/base/Text.h"
#include "core/history/sweep/Values.h"
#include "ui/base/Background.h"
#include "ui/base/ToneTable.h"
#include "ui/base/Widgets.h"
#include "ui/sweep/SweepPlot.h"
#include "ui/sweep/SweepRun.h"

#include <QtWidgets>

#include <span>

namespace leash::ui {
namespace {

constexpr auto formPeriod = 300ms;

/// A few doublings around the value that the job has.
QString valuesAround(const sweep::Offer& offer)
{
    const auto value = parseNumber<std::uint32_t>(offer.value).value_or(0);
    if (offer.axis.kind == sweep::Axis::Kind::LocalSize)
        return offer.value.find(',') == std::string::npos ? "16..256" : "4x4, 8x8, 16x16";
    return value == 0 ? qtText(offer.value)
                      : QString("%1..%2").arg(value % 4 == 0 ? value / 4 : value).arg(4ULL * value);
}

std::vector<ToneTable::Cell> cellsOfPoint(const SweepRun& run, const sweep::Point& point)
{
    const auto value = qtText(point.value);
    if (!point.isDone()) {
        const bool hasFailed = point.report && point.report->exitStatus != ExitStatus::Cancelled;
        const auto state = hasFailed ? qtText(point.reason())
            : point.report           ? SweepPage::tr("cancelled")
                                     : run.activityOf(point);
        return {{value, Tone::Text, value},
                {},
                {},
                {},
                {state, hasFailed ? Tone::Bad : Tone::Muted,
                 hasFailed ? qtText(point.report->message.value_or("")) : QString()}};
    }
    const bool isFastest = &point == run.sweep().fastest();
    const auto [gpu, build, waiting, wall] = point.times();
    const auto tone = isFastest ? Tone::Good : Tone::Text;
    const double ratio = toSeconds(gpu) / toSeconds(std::max(run.sweep().fastest()->times().gpu, 1ns));
    return {{value, tone, value},
            {qtText(history::formatPrecisely(gpu)), tone},
            {qtText(history::formatPrecisely(build)), Tone::Muted},
            {qtText(history::formatPrecisely(waiting)), Tone::Muted},
            {isFastest ? SweepPage::tr("fastest") : SweepPage::tr("%1 × as long").arg(ratio, 0, 'f', 2),
             isFastest ? Tone::Good : Tone::Muted}};
}

} // namespace

SweepPage::SweepPage(JobModel& jobs, std::function<std::optional<JobRequest>()> formRequest)
    : m_jobs(jobs)
    , m_formRequest(std::move(formRequest))
{
    connect(&m_formTimer, &QTimer::timeout, this, &SweepPage::followForm);
}

SweepPage::~SweepPage() = default;

void SweepPage::showEvent(QShowEvent* event)
{
    if (!layout()) {
        auto* column = new QVBoxLayout(this);
        column->setContentsMargins({});
        column->setSpacing(8);
        column->addWidget(makeControls());
        column->addWidget(makeResults(), 1);
        checkValues();
    }
    // The source may have been edited on another page.
    m_formCommand.reset();
    followForm();
    showResults();
    m_formTimer.start(formPeriod);
    QWidget::showEvent(event);
}

void SweepPage::hideEvent(QHideEvent* event)
{
    m_formTimer.stop();
    QWidget::hideEvent(event);
}

QWidget* SweepPage::makeControls()
{
    m_job = Label::heading(tr("Sweep:"));
    m_axis = new QComboBox;
    m_axis->setObjectName("sweepAxis");
    m_axis->setAccessibleName(tr("What to vary"));
    m_axis->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_values = new QLineEdit;
    m_values->setObjectName("sweepValues");
    m_values->setAccessibleName(tr("Values"));
    m_start = new AccentButton(tr("Run sweep"));
    m_start->setObjectName("runSweep");
    m_message = new Label;
    m_message->setObjectName("sweepMessage");
    m_message->setFont(scaledFont(0.88));
    m_message->setWordWrap(true);
    setFocusProxy(m_values);

    m_cancel = new QAction(tr("Cancel"), this);
    m_cancel->setObjectName("cancelSweep");
    m_copyCommand = new QAction(tr("Copy command"), this);
    m_copyCommand->setObjectName("copySweep");
    connect(m_axis, &QComboBox::activated, this, &SweepPage::suggestValues);
    connect(m_values, &QLineEdit::textChanged, this, &SweepPage::checkValues);
    connect(m_values, &QLineEdit::returnPressed, m_start, &QPushButton::click);
    connect(m_start, &QPushButton::clicked, this, [this] { withSweep(std::bind_front(&SweepPage::start, this)); });
    connect(m_cancel, &QAction::triggered, this, [this] { m_run->cancel(); });
    connect(m_copyCommand, &QAction::triggered, this, [this] {
        withSweep([this](const sweep::Sweep& sweep) {
            QGuiApplication::clipboard()->setText(qtText(sweep.commandLine()));
            say(tr("Copied: %1").arg(qtText(sweep.commandLine())), Tone::Muted);
        });
    });

    auto* row = new QHBoxLayout;
    row->addWidget(m_job);
    row->addWidget(m_axis);
    row->addWidget(new Label(tr("over")));
    row->addWidget(m_values, 1);
    row->addWidget(m_start);
    row->addWidget(buttonFor(m_cancel));
    row->addWidget(buttonFor(m_copyCommand));
    auto* tile = new Tile;
    auto* column = new QVBoxLayout(tile);
    column->setContentsMargins(12, 8, 10, 6);
    column->setSpacing(4);
    column->addLayout(row);
    column->addWidget(m_message);
    return tile;
}

QWidget* SweepPage::makeResults()
{
    m_verdict = Label::heading(tr("GPU time"));
    m_verdict->setObjectName("sweepVerdict");
    m_verdict->setMinimumWidth(1);
    m_copyResults = new QAction(tr("Copy as CSV"), this);
    m_copyResults->setObjectName("copySweepResults");
    connect(m_copyResults, &QAction::triggered, this,
            [this] { QGuiApplication::clipboard()->setText(qtText(m_run->sweep().asCsv())); });
    m_plot = new SweepPlot;
    m_table = new ToneTable(tr("Results of the sweep"),
                            {{tr("Value"), "88888888"},
                             {tr("GPU time"), "GPU time", true},
                             {tr("Build"), "88.8 ms", true},
                             {tr("Waiting"), "88.8 ms", true},
                             {tr("Result")}});
    m_table->setObjectName("sweepResults");
    m_table->setPlaceholder(
        tr("Builds and waiting for the cap are timed apart, so they do not distort the comparison."));
    connect(m_table, &ToneTable::itemClicked, this, [this](QTreeWidgetItem* item) {
        const auto& point = m_run->sweep().points.at(m_table->indexOfTopLevelItem(item));
        if (point.report && point.report->message)
            say(qtText(point.value + ": " + point.reason()), Tone::Bad);
    });

    auto* header = new QHBoxLayout;
    header->addWidget(m_verdict, 1);
    header->addWidget(buttonFor(m_copyResults));
    auto* both = new QSplitter;
    both->addWidget(m_plot);
    both->addWidget(m_table);
    both->setSizes({5200, 4800});
    both->setHandleWidth(12);
    both->setChildrenCollapsible(false);
    auto* tile = new Tile;
    auto* column = new QVBoxLayout(tile);
    column->setContentsMargins(12, 8, 10, 6);
    column->addLayout(header);
    column->addWidget(both, 1);
    return tile;
}

void SweepPage::followForm()
{
    const auto request = m_formRequest();
    const auto command = request ? request->commandLine() : "";
    if (std::exchange(m_formCommand, command) == command)
        return;
    if (!request) {
        checkValues();
        return;
    }
    tryInBackground(
        this, std::bind_front(sweep::offersFor, *request),
        [this, command, name = qtText(request->name())](std::vector<sweep::Offer> offers) {
            if (m_formCommand == command)
                setOffers(name, std::move(offers));
        },
        [this](const QString& message) { say(message, Tone::Bad); });
}

void SweepPage::setOffers(const QString& job, std::vector<sweep::Offer> offers)
{
    const auto title = tr("Sweep %1:").arg(fontMetrics().elidedText(job, Qt::ElideMiddle, 10 * fontMetrics().height()));
    const auto chosen = title == m_job->text() ? m_axis->currentText() : QString();
    m_job->setText(title);
    m_offers = std::move(offers);
    m_axis->clear();
    for (const auto& offer : m_offers)
        m_axis->addItem(qtText(offer.axis.label()));
    if (const int index = m_axis->findText(chosen); index >= 0)
        m_axis->setCurrentIndex(index);
    else
        suggestValues();
    checkValues();
}

void SweepPage::suggestValues()
{
    m_values->setText(m_offers.empty() ? QString() : valuesAround(m_offers.at(m_axis->currentIndex())));
}

void SweepPage::checkValues()
{
    bool isReady = false;
    try {
        if (m_formCommand.value_or("").empty())
            say(tr("A sweep runs the job in the form, which needs a job without errors first."), Tone::Muted);
        else if (m_offers.empty())
            say(tr("This job has no scalar argument, macro or local size to vary."), Tone::Muted);
        else {
            const auto values = sweep::parseValues(m_values->text().toStdString());
            const auto first = std::span(values).first(std::min<std::size_t>(values.size(), 6));
            say(qtText(fmt::format("{}: {}{}.   32..1024 doubles, 1..1000x10 multiplies, 0..100+25 adds.",
                                   formatCount(values.size(), "job", "jobs"), fmt::join(first, ", "),
                                   values.size() > first.size() ? " … " + values.back() : "")),
                Tone::Muted);
            isReady = true;
        }
    } catch (const Error& error) {
        say(qtText(error.what()), Tone::Bad);
    }
    const bool isRunning = m_run && !m_run->isOver();
    m_start->setEnabled(isReady && !isRunning);
    m_cancel->setEnabled(isRunning);
    m_copyCommand->setEnabled(isReady);
}

void SweepPage::say(const QString& text, Tone tone)
{
    m_message->setText(text.left(400));
    m_message->setTone(tone);
}

void SweepPage::withSweep(const std::function<void(sweep::Sweep)>& use)
{
    const auto request = m_formRequest();
    if (!request)
        return;
    tryInBackground(
        this,
        [base = *request, axis = m_offers.at(m_axis->currentIndex()).axis, values = m_values->text().toStdString()] {
            return sweep::Sweep(base, axis, values);
        },
        use, [this](const QString& message) { say(message, Tone::Bad); });
}

void SweepPage::start(sweep::Sweep sweep)
{
    // A double click asks twice.
    if (m_run && !m_run->isOver())
        return;
    m_run = std::make_unique<SweepRun>(m_jobs, std::move(sweep));
    connect(m_run.get(), &SweepRun::changed, this, &SweepPage::showResults);
    connect(m_run.get(), &SweepRun::failed, this, [this](const QString& message) { say(message, Tone::Bad); });
    showResults();
    if (const auto& warning = m_run->sweep().warning())
        say(capitalized(qtText(*warning)), Tone::Limit);
}

void SweepPage::showResults()
{
    m_copyResults->setEnabled(m_run && m_run->isOver());
    if (!m_run || !isVisible())
        return;
    if (m_cancel->isEnabled() == m_run->isOver())
        checkValues();
    const auto& sweep = m_run->sweep();
    std::vector<std::vector<ToneTable::Cell>> rows;
    for (const auto& point : sweep.points)
        rows.push_back(cellsOfPoint(*m_run, point));
    m_table->setRows(rows);
    m_plot->display(sweep);

    const auto ended =
        std::ranges::count_if(sweep.points, [](const sweep::Point& point) { return point.report.has_value(); });
    m_verdict->setText(m_run->isOver() ? capitalized(qtText(sweep.verdict()))
                                       : tr("GPU time: %1 of %2 have ended").arg(ended).arg(sweep.points.size()));
    m_verdict->setTone(!m_run->isOver() ? Tone::Text : sweep.fastest() ? Tone::Good : Tone::Bad);
}

} // namespace leash::ui
