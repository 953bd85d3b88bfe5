#include "ui/history/HistoryPage.h"

#include "core/history/store/Rerun.h"
#include "ui/base/Background.h"
#include "ui/base/Widgets.h"
#include "ui/graphs/RecordedGraphs.h"
#include "ui/history/ComparisonView.h"
#include "ui/history/HistoryBrowser.h"
#include "ui/history/HistoryList.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

struct ReopenedJob {
    RecordedGraphs::Job graphs;
    QString title;
    QString remark;
};

QString sentencesOf(const std::vector<std::string>& notes)
{
    QStringList sentences;
    for (const auto& note : notes)
        sentences.append(qtText(note));
    return sentences.join("; ");
}

ReopenedJob replayJob(JobId id)
{
    const auto recording = history::History().load(id);
    const auto& job = recording.job;
    const auto [timeline, span] = Replay::of(recording);
    auto gaps = recording.gaps();
    if (recording.dispatches.stride > 1)
        gaps.emplace_back("counts and latencies here are of those kept");
    return {{timeline, span, qtText(job.request.name()), recording.slice, recording.isOnCpu},
            qtText(recording.summary().front()),
            sentencesOf(gaps)};
}

Label* bannerLabel(const char* name, Tone tone)
{
    auto* label = new Label({}, tone);
    label->setObjectName(name);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setContentsMargins(12, 0, 10, 0);
    label->hide();
    return label;
}

} // namespace

HistoryPage::HistoryPage(JobModel& jobs)
    : m_jobs(jobs)
{
}

void HistoryPage::showEvent(QShowEvent* event)
{
    if (!m_browser)
        layOut();
    m_browser->list().reload();
    QWidget::showEvent(event);
}

void HistoryPage::layOut()
{
    m_notice = bannerLabel("historyNotice", Tone::Bad);
    m_message = bannerLabel("historyMessage", Tone::Muted);
    m_browser = new HistoryBrowser;
    m_views = new QStackedWidget;
    m_views->addWidget(m_browser);
    m_header = makeHeader();

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(m_notice);
    column->addWidget(m_header);
    column->addWidget(m_message);
    column->addWidget(m_views, 1);
    setFocusProxy(m_browser);

    connect(&m_jobs, &JobModel::refreshed, this, &HistoryPage::reloadIfJobsEnded);
    connect(&m_browser->list(), &HistoryList::noticed, this, [this](const QString& text) {
        m_notice->setText(text);
        m_notice->setVisible(!text.isEmpty());
    });
    connect(m_browser, &HistoryBrowser::failed, this, &HistoryPage::showFailure);
    connect(m_browser, &HistoryBrowser::graphsRequested, this, &HistoryPage::showGraphs);
    connect(m_browser, &HistoryBrowser::reopenRequested, this, &HistoryPage::reopen);
    connect(m_browser, &HistoryBrowser::rerunRequested, this, &HistoryPage::runAgain);
    connect(m_browser, &HistoryBrowser::comparisonRequested, this, &HistoryPage::showComparison);
}

QWidget* HistoryPage::makeHeader()
{
    auto* back = makeAction(this, "backToHistory", tr("‹ All jobs"), {QKeySequence::Back, Qt::Key_Backspace});
    back->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    addAction(back);
    connect(back, &QAction::triggered, this, [this] {
        say({}, Tone::Muted);
        turnTo(m_browser);
    });
    m_title = Label::heading({});
    m_title->setObjectName("historyTitle");
    m_title->setMinimumWidth(1);
    m_remark = new Label({}, Tone::Muted);
    m_remark->setFont(scaledFont(0.88));
    m_remark->setWordWrap(true);

    auto* header = new QWidget;
    auto* row = new QHBoxLayout(header);
    row->setContentsMargins({});
    row->setSpacing(10);
    row->addWidget(buttonFor(back));
    row->addWidget(m_title);
    row->addWidget(m_remark, 1);
    header->hide();
    return header;
}

void HistoryPage::reloadIfJobsEnded()
{
    if (!isVisible())
        return;
    std::uint64_t sum = 0;
    for (const auto& job : m_jobs.jobs())
        sum += job.stage == Stage::Ended ? numberOf(job.id()) : 0;
    if (std::exchange(m_endedIds, sum) != sum)
        m_browser->list().reload();
}

void HistoryPage::showGraphs(const history::PastJob& job)
{
    say({}, Tone::Muted);
    tryInBackground(
        this, std::bind_front(replayJob, job.id),
        [this](ReopenedJob reopened) {
            if (!m_graphs)
                m_views->addWidget(m_graphs = new RecordedGraphs);
            m_graphs->display(std::move(reopened.graphs));
            turnTo(m_graphs, reopened.title, Tone::Text, reopened.remark);
        },
        std::bind_front(&HistoryPage::showFailure, this));
}

void HistoryPage::showComparison(const history::PastJob& before, const history::PastJob& after)
{
    say({}, Tone::Muted);
    tryInBackground(
        this,
        [first = before.id, second = after.id] {
            const history::History history;
            return ComparisonView::Contents(history.load(first), history.load(second));
        },
        [this](const ComparisonView::Contents& contents) {
            using Trend = history::Comparison::Trend;
            if (!m_comparison)
                m_views->addWidget(m_comparison = new ComparisonView);
            m_comparison->display(contents);
            const auto trend = contents.comparison.trend;
            turnTo(m_comparison, capitalized(qtText(contents.comparison.verdict)),
                   trend == Trend::Faster       ? Tone::Good
                       : trend == Trend::Slower ? Tone::Bad
                                                : Tone::Text,
                   trend == Trend::Unknown ? QString()
                                           : tr("by GPU time, which leaves out builds and waiting for the cap"));
        },
        std::bind_front(&HistoryPage::showFailure, this));
}

void HistoryPage::reopen(const history::PastJob& job)
{
    showGraphs(job);
    tryInBackground(
        this, [id = job.id] { return history::Rerun::of(history::History().load(id)); },
        [this](const history::Rerun& rerun) {
            say(sentencesOf(rerun.notes), Tone::Limit);
            emit openRequested(rerun.request);
        },
        std::bind_front(&HistoryPage::showFailure, this));
}

void HistoryPage::runAgain(const history::PastJob& job)
{
    tryInBackground(
        this,
        [id = job.id] {
            auto rerun = history::Rerun::of(history::History().load(id));
            rerun.keepSavedFilesApart(id);
            rerun.request.keepsResults = rerun.request.program.empty();
            return rerun;
        },
        [this](const history::Rerun& rerun) {
            say(sentencesOf(rerun.notes), Tone::Limit);
            m_jobs.submit(rerun.request);
        },
        std::bind_front(&HistoryPage::showFailure, this));
}

void HistoryPage::turnTo(QWidget* view, const QString& title, Tone tone, const QString& remark)
{
    m_title->setText(title);
    m_title->setTone(tone);
    m_remark->setText(remark);
    m_header->setVisible(view != m_browser);
    m_views->setCurrentWidget(view);
    setFocusProxy(view);
    if (isVisible())
        view->setFocus();
}

void HistoryPage::say(const QString& text, Tone tone)
{
    m_message->setText(text);
    m_message->setTone(tone);
    m_message->setVisible(!text.isEmpty());
}

} // namespace leash::ui
