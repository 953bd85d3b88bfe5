#pragma once

#include "core/history/store/History.h"
#include "ui/base/Widgets.h"

class QComboBox;
class QLineEdit;

namespace leash::ui {

class ToneTable;

/// The latest past jobs that match a filter, and the history's size and limit.
class HistoryList : public Tile {
    Q_OBJECT

public:
    HistoryList();

    void reload();

    /// From the newest.
    const std::vector<history::PastJob>& jobs() const { return m_jobs; }
    std::vector<const history::PastJob*> selection() const;

    /// Changes the history on another thread, and then reloads.
    void change(std::function<void(const history::History&)> work);

    /// Asks before something is deleted.
    bool confirms(const QString& question);

    /// For its context menu and their shortcuts.
    void addJobActions(const QList<QAction*>& actions);

signals:
    void selectionChanged();
    void activated();
    void noticed(const QString& text); // empty once all is well again
    void failed(const QString& message);

private:
    struct Listing {
        std::vector<history::PastJob> jobs;
        std::vector<std::string> notices;
        std::uint64_t size = 0;
        history::SizeLimit limit;
    };

    QLayout* makeFooter();
    void display(Listing listing);
    void displayRows(std::vector<history::PastJob> jobs);
    void displayLimit();
    void setLimit(const QString& text);

    QLineEdit* m_filter;
    ToneTable* m_table;
    Label* m_size;
    QComboBox* m_limitField;
    std::vector<history::PastJob> m_jobs;
    history::SizeLimit m_limit;
    std::uint64_t m_bytes = 0;
    bool m_isLoading = false;
    bool m_isStale = false; // something changed while it was loading
};

} // namespace leash::ui
