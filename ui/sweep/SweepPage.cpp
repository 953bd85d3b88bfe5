#include "ui/sweep/SweepPage.h"

#include "core/base/Text.h"
#include "core/history/sweep/Values.h"
#include "ui/base/Background.h"
#include "ui/base/Widgets.h"
#include "ui/launch/FieldFault.h"
#include "ui/launch/LaunchForm.h"
#include "ui/sweep/SweepResults.h"
#include "ui/sweep/SweepRun.h"

#include <QtWidgets>

#include <span>

namespace leash::ui {
namespace {

constexpr auto formPeriod = 300ms;
constexpr int usualRuns = 3;

} // namespace

SweepPage::SweepPage(JobModel& jobs, LaunchForm& form)
    : m_jobs(jobs)
    , m_form(form)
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
        column->addWidget(m_results = new SweepResults, 1);
        connect(m_results, &SweepResults::valueWanted, this, &SweepPage::use);
        connect(m_results, &SweepResults::buffersWanted, this, [this](const sweep::Run& run) {
            if (const auto row = m_jobs.rowOf(run.job.value()))
                emit buffersWanted(m_jobs.jobs().at(*row));
        });
        connect(m_results, &SweepResults::failureChosen, this, [this](const QString& why) { say(why, Tone::Bad); });
        checkValues();
        runInBackground(this, &SweepRun::findLast, [this](std::optional<sweep::Sweep> last) {
            if (last && !m_run)
                start(std::move(*last));
        });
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
    m_runs = new QSpinBox;
    m_runs->setObjectName("sweepRuns");
    m_runs->setAccessibleName(tr("Runs of each value"));
    m_runs->setToolTip(tr("How often each value is run. Its time is their median."));
    m_runs->setRange(1, sweep::mostRuns);
    m_runs->setValue(usualRuns);
    m_runs->setPrefix(tr("runs: "));
    m_start = new AccentButton(tr("Run sweep"));
    m_start->setObjectName("runSweep");
    m_message = new Label;
    m_message->setObjectName("sweepMessage");
    m_message->setFont(scaledFont(0.88));
    m_message->setWordWrap(true);
    m_message->setMinimumWidth(1);
    setFocusProxy(m_values);

    m_cancel = new QAction(tr("Cancel"), this);
    m_cancel->setObjectName("cancelSweep");
    m_copyCommand = new QAction(tr("Copy command"), this);
    m_copyCommand->setObjectName("copySweep");
    connect(m_axis, &QComboBox::activated, this, &SweepPage::suggestValues);
    connect(m_values, &QLineEdit::textChanged, this, &SweepPage::checkValues);
    connect(m_runs, &QSpinBox::valueChanged, this, &SweepPage::checkValues);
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
    row->addWidget(m_runs);
    auto* below = new QHBoxLayout;
    below->addWidget(m_message, 1);
    for (auto* button : QWidgetList{m_start, buttonFor(m_cancel), buttonFor(m_copyCommand)})
        below->addWidget(button, 0, Qt::AlignTop);
    auto* tile = new Tile;
    auto* column = new QVBoxLayout(tile);
    column->setContentsMargins(12, 8, 10, 6);
    column->setSpacing(4);
    column->addLayout(row);
    column->addLayout(below);
    return tile;
}

void SweepPage::followForm()
{
    const auto* device = m_form.device();
    const auto request = device ? m_form.peek() : std::nullopt;
    const auto command = request ? request->commandLine() : "";
    if (std::exchange(m_formCommand, command) == command)
        return;
    if (!request) {
        checkValues();
        return;
    }
    tryInBackground(
        this, std::bind_front(sweep::offersFor, *request, *device),
        [this, command, name = qtText(request->name())](std::vector<sweep::Offer> offers) {
            if (m_formCommand == command)
                setOffers(name, std::move(offers));
        },
        [this](const QString& message) {
            say(qtText(inFormWords(message.toStdString())), Tone::Bad);
            m_start->setEnabled(false);
        });
}

void SweepPage::setOffers(const QString& job, std::vector<sweep::Offer> offers)
{
    const auto title = tr("Sweep %1:").arg(fontMetrics().elidedText(job, Qt::ElideMiddle, 10 * fontMetrics().height()));
    const auto chosen = title == m_job->text() ? m_axis->currentText() : QString();
    const bool followsRange = !chosen.isEmpty() && m_offers.at(m_axis->currentIndex()).axis == sweep::Axis{}
        && m_values->text() == qtText(m_offers.at(m_axis->currentIndex()).values);
    m_job->setText(title);
    m_offers = std::move(offers);
    m_axis->clear();
    for (const auto& offer : m_offers)
        m_axis->addItem(qtText(offer.axis.label()));
    const int index = m_axis->findText(chosen);
    if (index >= 0)
        m_axis->setCurrentIndex(index);
    if (index < 0 || followsRange)
        suggestValues();
    checkValues();
}

void SweepPage::suggestValues()
{
    m_values->setText(m_offers.empty() ? QString() : qtText(m_offers.at(m_axis->currentIndex()).values));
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
            say(qtText(fmt::format("{} for {}{}.   32..1024 doubles, 1..1000x10 multiplies, 0..100+25 adds.",
                                   formatCount(values.size() * m_runs->value(), "job", "jobs"), fmt::join(first, ", "),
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

void SweepPage::withSweep(const std::function<void(sweep::Sweep)>& act)
{
    const auto request = m_form.peek();
    if (!request)
        return;
    tryInBackground(
        this,
        [base = *request, axis = m_offers.at(m_axis->currentIndex()).axis, values = m_values->text().toStdString(),
         runs = m_runs->value()] { return sweep::Sweep(base, axis, values, runs); },
        act, [this](const QString& message) { say(qtText(inFormWords(message.toStdString())), Tone::Bad); });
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
    if (!m_run || !isVisible())
        return;
    if (m_cancel->isEnabled() == m_run->isOver())
        checkValues();
    m_results->display(*m_run);
}

/// If the form has gone on to another job, it returns to the sweep's.
void SweepPage::use(const sweep::Point& point)
{
    const auto& sweep = m_run->sweep();
    auto request = m_form.peek().value_or(JobRequest{});
    if (request.file != sweep.base().file)
        request = sweep.base();
    sweep.axis().set(request.overrides, point.value);
    m_form.open(request);
}

} // namespace leash::ui
