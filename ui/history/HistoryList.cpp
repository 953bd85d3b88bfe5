#include "ui/history/HistoryList.h"

#include "core/base/Text.h"
#include "ui/base/Background.h"
#include "ui/base/ToneTable.h"
#include "ui/base/Widgets.h"
#include "ui/jobs/JobModel.h"

#include <QtWidgets>

#include <set>

namespace leash::ui {
namespace {

/// The filter reaches the older ones.
constexpr std::size_t mostListed = 500;

std::vector<ToneTable::Cell> cellsOf(const history::PastJob& job, const std::string& today)
{
    const auto started = job.startedText();
    const auto gpu = job.times().gpu;
    JobView ended{.stage = Stage::Ended};
    ended.record.report = Report{job.report->exitStatus};
    return {{QString::number(numberOf(job.id)), Tone::Muted},
            {qtText(job.request.name()), Tone::Text, qtText(job.request.commandLine())},
            {qtText(started.starts_with(today) ? started.substr(today.size() + 1) : started.substr(0, today.size())),
             Tone::Muted, qtText(started)},
            {qtText(job.report->status()), toneOf(ended), qtText(job.report->message.value_or(""))},
            {gpu > 0ns ? qtText(history::formatPrecisely(gpu)) : noValue()}};
}

QString limitText(history::SizeLimit limit)
{
    return qtText(formatBytes(limit.bytes)).remove(".0");
}

} // namespace

HistoryList::HistoryList()
    : m_filter(new QLineEdit)
    , m_table(new ToneTable(tr("Past jobs"),
                            {{tr("Id"), "8888"},
                             {tr("Name")},
                             {tr("Started"), "8888-88-88"},
                             {tr("State"), "timed-out"},
                             {tr("GPU time"), "88 min 88 s", true}}))
    , m_size(new Label({}, Tone::Muted))
    , m_limitField(new QComboBox)
{
    m_filter->setObjectName("historyFilter");
    m_filter->setAccessibleName(tr("Filter"));
    m_filter->setPlaceholderText(tr("Filter by name, argument, state or device"));
    m_filter->setClearButtonEnabled(true);
    m_table->setObjectName("pastJobs");
    m_table->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_table->setContextMenuPolicy(Qt::ActionsContextMenu);
    setFocusProxy(m_table);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 8, 10, 8);
    column->addWidget(m_filter);
    column->addWidget(m_table, 1);
    column->addLayout(makeFooter());

    connect(m_filter, &QLineEdit::textChanged, this, &HistoryList::reload);
    connect(m_table, &ToneTable::itemSelectionChanged, this, &HistoryList::selectionChanged);
    connect(m_table, &ToneTable::itemDoubleClicked, this, &HistoryList::activated);
}

QLayout* HistoryList::makeFooter()
{
    m_size->setObjectName("historySize");
    m_limitField->setObjectName("historyLimit");
    m_limitField->setAccessibleName(tr("Size limit"));
    m_limitField->setToolTip(tr("How large the history may grow. The oldest jobs make room."));
    m_limitField->setEditable(true);
    m_limitField->setCompleter(nullptr);
    m_limitField->setInsertPolicy(QComboBox::NoInsert);
    m_limitField->addItems({"16 MiB", "64 MiB", "256 MiB", "1 GiB", "4 GiB"});
    // Queued, so that a question is not asked from within the field's own event.
    const auto apply = [this] { setLimit(m_limitField->currentText()); };
    connect(m_limitField, &QComboBox::activated, this, apply, Qt::QueuedConnection);
    connect(m_limitField->lineEdit(), &QLineEdit::editingFinished, this, apply, Qt::QueuedConnection);
    displayLimit();

    auto* clear = new QAction(tr("Clear…"), this);
    clear->setObjectName("clearHistory");
    clear->setToolTip(tr("Delete every job from the history"));
    connect(clear, &QAction::triggered, this, [this] {
        if (confirms(tr("Delete every job from the history?")))
            change(&history::History::clear);
    });

    auto* row = new QHBoxLayout;
    row->addWidget(m_size);
    row->addWidget(m_limitField);
    row->addStretch();
    row->addWidget(buttonFor(clear));
    return row;
}

void HistoryList::addJobActions(const QList<QAction*>& actions)
{
    m_table->addActions(actions);
}

std::vector<const history::PastJob*> HistoryList::selection() const
{
    std::vector<const history::PastJob*> selected;
    for (const auto& index : m_table->selectionModel()->selectedRows())
        selected.push_back(&m_jobs.at(index.row()));
    std::ranges::sort(selected);
    return selected;
}

void HistoryList::reload()
{
    m_isStale = std::exchange(m_isLoading, true);
    if (m_isStale)
        return;
    const auto goOn = [this] {
        m_isLoading = false;
        if (m_isStale)
            reload();
    };
    tryInBackground(
        this,
        [filter = m_filter->text().trimmed().toStdString()] {
            history::History history;
            history.refresh();
            return Listing{history.list(filter, mostListed), history.notices(), history.size(),
                           history::SizeLimit::load()};
        },
        [this, goOn](Listing listing) {
            display(std::move(listing));
            goOn();
        },
        [this, goOn](const QString& message) {
            m_table->setPlaceholder(tr("The history cannot be read."));
            displayRows({});
            emit noticed(message);
            goOn();
        });
}

void HistoryList::change(std::function<void(const history::History&)> work)
{
    tryInBackground(
        this, [work = std::move(work)] { work(history::History()); }, [this] { reload(); },
        [this](const QString& message) {
            emit failed(message);
            reload();
        });
}

void HistoryList::display(Listing listing)
{
    m_table->setPlaceholder(m_filter->text().trimmed().isEmpty()
                                ? tr("No jobs yet. Those that you run here, or with “gpuleash job” or “gpuleash run”, "
                                     "are kept here when they end.")
                                : tr("No job matches."));
    m_bytes = listing.size;
    m_size->setText((listing.jobs.size() == mostListed ? tr("The latest %1. ").arg(mostListed) : QString())
                    + tr("%1 of at most").arg(qtText(formatBytes(m_bytes))));
    if (std::exchange(m_limit, listing.limit).bytes != listing.limit.bytes)
        displayLimit();
    displayRows(std::move(listing.jobs));
    emit noticed(qtText(fmt::format("{}", fmt::join(listing.notices, "\n"))));
}

void HistoryList::displayRows(std::vector<history::PastJob> jobs)
{
    std::set<JobId> selected;
    for (const auto* job : selection())
        selected.insert(job->id);
    const int formerRow = std::max(m_table->currentIndex().row(), 0);

    QSignalBlocker quiet(m_table);
    m_jobs = std::move(jobs);
    const auto today = QDate::currentDate().toString(Qt::ISODate).toStdString();
    std::vector<std::vector<ToneTable::Cell>> rows;
    QItemSelection kept;
    for (const auto& job : m_jobs)
        rows.push_back(cellsOf(job, today));
    m_table->setRows(rows);
    const auto indexOf = [this](int row) { return m_table->model()->index(row, 0); };
    for (int row = 0; row < std::ssize(m_jobs); ++row) {
        if (selected.contains(m_jobs[row].id))
            kept.select(indexOf(row), indexOf(row));
    }
    if (const auto next = indexOf(std::min(formerRow, m_table->topLevelItemCount() - 1)); kept.empty())
        kept.select(next, next);

    // Without scrolling: the user may be reading another part of the list.
    m_table->setAutoScroll(false);
    m_table->selectionModel()->setCurrentIndex(kept.empty() ? QModelIndex() : QModelIndex(kept.first().topLeft()),
                                               QItemSelectionModel::NoUpdate);
    m_table->selectionModel()->select(kept, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    m_table->setAutoScroll(true);
    quiet.unblock();
    emit selectionChanged();
}

void HistoryList::displayLimit()
{
    m_limitField->setCurrentIndex(m_limitField->findText(limitText(m_limit)));
    m_limitField->setEditText(limitText(m_limit));
}

void HistoryList::setLimit(const QString& text)
{
    if (text == limitText(m_limit))
        return;
    // The field loses the focus to a question, and must then have nothing more to apply.
    displayLimit();
    try {
        const auto limit = history::SizeLimit::parse(text.trimmed().toStdString());
        if (limit.bytes < m_bytes && !confirms(tr("Delete the oldest jobs to fit in %1?").arg(limitText(limit))))
            return;
        m_limit = limit;
        displayLimit();
        change([limit](const history::History& history) { history.setLimit(limit); });
    } catch (const Error& error) {
        emit failed(qtText(error.what()));
    }
}

bool HistoryList::confirms(const QString& question)
{
    return QMessageBox::question(this, tr("History"), question, QMessageBox::Yes | QMessageBox::Cancel,
                                 QMessageBox::Cancel)
        == QMessageBox::Yes;
}

} // namespace leash::ui
