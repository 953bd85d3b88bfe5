#pragma once

#include "core/history/store/Recording.h"
#include "ui/base/Background.h"
#include "ui/base/Widgets.h"

#include <QSplitter>

namespace leash::ui {

class HistoryList;
class ListingView;

/// The list of past jobs, what there is to say about the selected one, and what can be done with it.
class HistoryBrowser : public QSplitter {
    Q_OBJECT

public:
    HistoryBrowser();

    HistoryList& list() { return *m_list; }

signals:
    void graphsRequested(const history::PastJob& job);
    void reopenRequested(const history::PastJob& job);
    void rerunRequested(const history::PastJob& job);
    void comparisonRequested(const history::PastJob& before, const history::PastJob& after);
    void failed(const QString& message);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    QLayout* makeActions();
    QWidget* makeDetails();
    void showSelection();
    void loadDetails();
    void exportJob(const history::PastJob& job);
    void deleteSelection();

    /// The two that are selected, or the selected one and the run of that name before it: the later first.
    /// Empty if there is no such pair.
    std::vector<const history::PastJob*> pairToCompare() const;

    HistoryList* m_list;
    ListingView* m_summary;
    ListingView* m_source;
    ListingView* m_output;
    QList<QAction*> m_forOneJob;
    QAction* m_reopen = nullptr;
    QAction* m_compare = nullptr;
    QAction* m_delete = nullptr;
    std::optional<JobId> m_wanted; // whose details
    NewestWork m_loading;
};

} // namespace leash::ui
