#include "ui/results/ResultsPage.h"

#include "core/jobs/file/Png.h"
#include "ui/base/Dialogs.h"
#include "ui/base/Notice.h"
#include "ui/jobs/OutputView.h"
#include "ui/launch/FieldFault.h"
#include "ui/results/BufferList.h"
#include "ui/results/BufferViews.h"
#include "ui/results/ResultSaving.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

QString titleOf(const JobRecord& record)
{
    return ResultsPage::tr("%1, job %2").arg(qtText(record.request.name())).arg(numberOf(record.id));
}

QString whyNoResults(const JobRecord& record)
{
    const auto report = record.report.value_or(Report{});
    if (!record.request.program.empty())
        return ResultsPage::tr("A program keeps its buffers to itself. What it printed is under Output, below.");
    if (report.exitStatus != ExitStatus::Done)
        return qtText(inFormWords(report.message.value_or(""))).left(1000);
    if (!record.request.keepsResults)
        return ResultsPage::tr("Results are kept for jobs that are run from this window, or with --keep-results.");
    return report.notes.empty() ? ResultsPage::tr("Its results have made way for those of later jobs.")
                                : capitalized(qtText(report.notes.back()));
}

} // namespace

ResultsPage::ResultsPage(const JobModel& jobs)
    : m_jobs(jobs)
    , m_states(new QStackedWidget)
    , m_content(new QStackedWidget)
    , m_message(new Label)
    , m_title(Label::heading({}))
    , m_newer(new Label({}, Tone::Accent))
    , m_list(new BufferList)
    , m_views(new BufferViews)
    , m_output(new OutputView("printed"))
    , m_notice(new Notice("resultNotice"))
    , m_save(new QAction(tr("Save as…"), this))
{
    layOut();
    connect(m_list, &QListWidget::currentRowChanged, this, &ResultsPage::showChosen);
    connect(m_save, &QAction::triggered, this, &ResultsPage::chooseFile);
}

void ResultsPage::layOut()
{
    m_message->setObjectName("noResults");
    m_message->setAlignment(Qt::AlignCenter);
    m_message->setWordWrap(true);
    m_message->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_message->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_title->setObjectName("resultsOf");
    m_save->setObjectName("saveResult");
    m_content->addWidget(m_views);
    m_content->addWidget(m_output);

    auto* footer = new QHBoxLayout;
    footer->addWidget(m_newer, 1);
    footer->addWidget(buttonFor(m_save));
    auto* side = new QWidget;
    auto* sideColumn = new QVBoxLayout(side);
    sideColumn->setContentsMargins(0, 4, 0, 0);
    sideColumn->addWidget(m_title);
    sideColumn->addWidget(m_list, 1);
    sideColumn->addLayout(footer);
    for (auto* label : {m_title, m_newer})
        label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* results = new QSplitter;
    results->setHandleWidth(10);
    results->addWidget(side);
    results->addWidget(m_content);
    results->setChildrenCollapsible(false);
    side->setMinimumWidth(fontMetrics().horizontalAdvance('0') * 26);
    results->setSizes({2900, 7100});
    m_states->addWidget(m_message);
    m_states->addWidget(results);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 6, 10, 8);
    column->addWidget(m_notice);
    column->addWidget(m_states, 1);
    setFocusProxy(m_list);
}

void ResultsPage::display(const JobView* job)
{
    if (job ? m_selected && job->id() == m_selected->id() && job->activity() == m_selected->activity() : !m_selected)
        return;
    m_selected = job ? std::optional(*job) : std::nullopt;
    if (isVisible())
        showJob();
}

void ResultsPage::showEvent(QShowEvent*)
{
    showJob();
}

void ResultsPage::showJob()
{
    m_newer->clear();
    if (!m_selected) {
        showMessage(tr("Run a job, and its buffers are shown here."));
        return;
    }
    const auto& record = m_selected->record;
    const auto activity = qtText(m_selected->activity());
    if (record.report) {
        if (m_shown && m_shown->id == record.id)
            return;
        const auto load = [id = record.id, isKept = record.request.keepsResults] {
            return isKept ? keptResults::load(id) : std::nullopt;
        };
        m_loading.run(load, std::bind_front(&ResultsPage::showResults, this, *m_selected));
    } else if (m_shown && m_shown->request.file == record.request.file) {
        m_newer->setText(tr("job %1: %2").arg(numberOf(record.id)).arg(activity));
    } else {
        showMessage(tr("%1: %2\n\nIts results will be shown here when it ends.").arg(titleOf(record), activity));
    }
}

void ResultsPage::showResults(const JobView& job, std::optional<std::vector<KeptBuffer>> buffers)
{
    if (!m_selected || m_selected->id() != job.id())
        return;
    if (!buffers) {
        showMessage(QString("%1: %2\n\n%3").arg(titleOf(job.record), qtText(job.state()), whyNoResults(job.record)),
                    toneOf(job) == Tone::Bad ? Tone::Bad : Tone::Muted);
        return;
    }
    const bool isSameJob = m_shown && m_shown->request.file == job.record.request.file;
    m_shown = job.record;
    m_buffers = std::move(*buffers);
    m_title->setText(titleOf(job.record));
    m_states->setCurrentIndex(1);

    const auto interest = [&](const KeptBuffer& buffer) {
        return std::tuple(buffer.name == m_chosenName, buffer.verification && buffer.verification->wrong > 0);
    };
    const auto best = std::ranges::max_element(m_buffers, {}, interest) - m_buffers.begin();
    const QSignalBlocker once(m_list);
    m_list->display(m_buffers, QFileInfo(m_jobs.outputOf(job.id())).size());
    m_list->setCurrentRow(static_cast<int>(isSameJob && m_chosenName.empty() ? std::ssize(m_buffers) : best));
    showChosen();
}

void ResultsPage::showMessage(const QString& text, Tone tone)
{
    m_shown.reset();
    m_message->setText(text);
    m_message->setTone(tone);
    m_states->setCurrentWidget(m_message);
}

const KeptBuffer* ResultsPage::chosenBuffer() const
{
    const auto row = static_cast<std::size_t>(m_list->currentRow());
    return row < m_buffers.size() ? &m_buffers[row] : nullptr;
}

void ResultsPage::showChosen()
{
    const auto* buffer = chosenBuffer();
    m_chosenName = buffer ? buffer->name : "";
    m_save->setEnabled(!buffer || buffer->contents);
    m_content->setCurrentIndex(buffer ? 0 : 1);
    if (buffer)
        m_views->display(*buffer);
    else if (m_shown)
        m_output->display(m_jobs.outputOf(m_shown->id));
}

void ResultsPage::chooseFile()
{
    if (!m_shown)
        return;
    const auto folder = m_shown->request.outFolder;
    if (const auto* buffer = chosenBuffer())
        askWhereToSave(this, tr("Save the buffer"), folder / buffer->name,
                       {tr("NumPy array (*.npy)"), tr("CSV (*.csv)"), tr("Picture (*.png)"), tr("Raw bytes (*.bin)")},
                       std::bind_front(&ResultsPage::saveTo, this));
    else
        askWhereToSave(this, tr("Save all that was printed"), folder / "printed", {tr("Text (*.txt)")},
                       std::bind_front(&ResultsPage::saveTo, this));
}

void ResultsPage::saveTo(const fs::path& path)
{
    if (!m_shown)
        return;
    std::function<void()> write = [path, output = m_jobs.outputOf(m_shown->id)] {
        replaceFile(path, readFile(output));
    };
    if (chosenBuffer() && hasPngEnding(path) && !m_views->showsOwnPixels())
        write = [path, make = m_views->imageMaker()] { savePicture(make(), path); };
    else if (chosenBuffer())
        write = std::bind_front(saveBuffer, m_views->selection().buffer, path);

    const auto name = qtText(path.string());
    m_notice->say(tr("Saving %1…").arg(name), Tone::Accent, {});
    tryInBackground(
        this, write, [this, name] { m_notice->say(tr("Saved %1").arg(name), Tone::Good); },
        [this](const QString& message) { m_notice->say(message, Tone::Bad); });
}

} // namespace leash::ui
