#include "ui/history/HistoryBrowser.h"

#include "core/history/store/Export.h"
#include "ui/base/Dialogs.h"
#include "ui/base/Widgets.h"
#include "ui/history/HistoryList.h"
#include "ui/history/ListingView.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

struct PastJobTexts {
    std::string summary;
    std::string source;
    std::string output;
};

PastJobTexts textsOf(JobId id)
try {
    const auto recording = history::History().load(id);
    return {fmt::format("{}", fmt::join(recording.summary(), "\n")), recording.listing(), recording.output};
} catch (const std::exception& error) {
    return {error.what()};
}

} // namespace

HistoryBrowser::HistoryBrowser()
    : m_list(new HistoryList)
    , m_summary(new ListingView("pastDetails", tr("Details"), ListingView::Kind::Summary))
    , m_source(new ListingView("pastSource", tr("Source"), ListingView::Kind::Code))
    , m_output(new ListingView("pastOutput", tr("Output"), ListingView::Kind::Code))
{
    addWidget(m_list);
    addWidget(makeDetails());
    setSizes({4800, 5200});
    setHandleWidth(8);
    setChildrenCollapsible(false);
    setFocusProxy(m_list);
    connect(m_list, &HistoryList::selectionChanged, this, &HistoryBrowser::showSelection);
    connect(m_list, &HistoryList::failed, this, &HistoryBrowser::failed);
    showSelection();
}

/// Beside the editor on a small screen, the list goes above the details.
void HistoryBrowser::resizeEvent(QResizeEvent* event)
{
    setOrientation(width() < fontMetrics().horizontalAdvance('0') * 105 ? Qt::Vertical : Qt::Horizontal);
    QSplitter::resizeEvent(event);
}

QLayout* HistoryBrowser::makeActions()
{
    auto* row = new QHBoxLayout;
    const auto add = [&](const char* name, const QString& text, const QString& help, const std::function<void()>& act) {
        auto* action = new QAction(text, this);
        action->setObjectName(name);
        action->setToolTip(help);
        action->setShortcutContext(Qt::WidgetShortcut);
        connect(action, &QAction::triggered, this, act);
        m_list->addJobActions({action});
        row->addWidget(buttonFor(action));
        return action;
    };
    const auto addForOne = [&](const char* name, const QString& text, const QString& help,
                               void (HistoryBrowser::*act)(const history::PastJob&)) {
        return m_forOneJob.emplace_back(
            add(name, text, help, [this, act] { (this->*act)(*m_list->selection().at(0)); }));
    };

    auto* graphs =
        addForOne("pastGraphs", tr("Graphs"), tr("Its graphs as they were (Enter)"), &HistoryBrowser::graphsRequested);
    graphs->setShortcuts({Qt::Key_Return, Qt::Key_Enter});
    connect(m_list, &HistoryList::activated, graphs, &QAction::trigger);
    m_reopen = addForOne("reopen", tr("Reopen"), tr("Its graphs, and the job as it was in the form and the editor"),
                         &HistoryBrowser::reopenRequested);
    addForOne("runAgain", tr("Run again"), tr("With its source as it was. What it saves goes to a new folder."),
              &HistoryBrowser::rerunRequested);
    m_compare =
        add("compare", tr("Compare"), tr("With the run of this name before it; or select two with Ctrl"), [this] {
            const auto pair = pairToCompare();
            emit comparisonRequested(*pair.at(1), *pair.at(0));
        });
    row->addStretch();
    addForOne("exportPast", tr("Export…"), tr("Its dispatches or its telemetry as CSV, or a trace for Perfetto"),
              &HistoryBrowser::exportJob);
    m_delete = add("deletePast", tr("Delete"), tr("Delete from the history (Del)"), [this] { deleteSelection(); });
    m_delete->setShortcut(QKeySequence::Delete);
    return row;
}

QWidget* HistoryBrowser::makeDetails()
{
    auto* tabs = new QTabWidget;
    tabs->setObjectName("pastTabs");
    tabs->setDocumentMode(true);
    tabs->tabBar()->setDrawBase(false);
    for (auto* view : {m_summary, m_source, m_output})
        tabs->addTab(view, view->accessibleName());
    m_summary->setPlaceholderText(tr("Select a job to see how it went."));
    m_source->setPlaceholderText(tr("No source was kept."));
    m_output->setPlaceholderText(tr("No output was kept."));

    auto* tile = new Tile;
    auto* column = new QVBoxLayout(tile);
    column->setContentsMargins(10, 8, 10, 6);
    column->addLayout(makeActions());
    column->addWidget(tabs, 1);
    return tile;
}

std::vector<const history::PastJob*> HistoryBrowser::pairToCompare() const
{
    auto pair = m_list->selection();
    for (const auto& job : m_list->jobs()) {
        if (pair.size() == 1 && job.id < pair[0]->id && job.report->exitStatus == ExitStatus::Done
            && job.request.name() == pair[0]->request.name())
            pair.push_back(&job);
    }
    pair.resize(pair.size() == 2 ? 2 : 0);
    return pair;
}

void HistoryBrowser::showSelection()
{
    const auto selected = m_list->selection();
    for (auto* action : m_forOneJob)
        action->setEnabled(selected.size() == 1);
    m_reopen->setEnabled(selected.size() == 1 && selected[0]->request.program.empty());
    m_compare->setEnabled(!pairToCompare().empty());
    m_delete->setEnabled(!selected.empty());

    const auto newest = selected.empty() ? std::nullopt : std::optional(selected[0]->id);
    if (std::exchange(m_wanted, newest) != newest)
        loadDetails();
}

void HistoryBrowser::loadDetails()
{
    m_loading.run([wanted = m_wanted] { return wanted ? textsOf(*wanted) : PastJobTexts{}; },
                  [this](PastJobTexts texts) {
                      m_summary->display(std::move(texts.summary));
                      m_source->display(std::move(texts.source));
                      m_output->display(std::move(texts.output));
                  });
}

void HistoryBrowser::exportJob(const history::PastJob& job)
{
    const QStringList kinds{tr("Dispatches (*.csv)"), tr("Telemetry (*.csv)"), tr("Trace for Perfetto (*.json)")};
    const auto save = [this, id = job.id](const fs::path& path, qsizetype kind) {
        constexpr std::array writers{history::dispatchesAsCsv, history::telemetryAsCsv, history::asTrace};
        const auto write = path.extension() == ".json" ? history::asTrace : writers.at(kind);
        m_list->change([=](const history::History& history) { replaceFile(path, write(history.load(id))); });
    };
    askWhatToSaveAs(this, tr("Export job %1").arg(numberOf(job.id)), fmt::format("job-{}", numberOf(job.id)), kinds,
                    save);
}

void HistoryBrowser::deleteSelection()
{
    std::vector<JobId> ids;
    for (const auto* job : m_list->selection())
        ids.push_back(job->id);
    if (ids.size() == 1 || m_list->confirms(tr("Delete these %1 jobs from the history?").arg(ids.size())))
        m_list->change([ids](const history::History& history) { history.remove(ids); });
}

} // namespace leash::ui
