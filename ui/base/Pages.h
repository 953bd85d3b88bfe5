#pragma once

#include <QActionGroup>
#include <QWidget>

class QHBoxLayout;
class QSettings;
class QSplitter;
class QStackedWidget;

namespace leash::ui {

/// The middle of the window: a row of tabs over one page at a time. One page can stay in view beside the others.
/// Its actions() belong in the View menu.
class Pages : public QWidget {
    Q_OBJECT

public:
    Pages();

    /// Returns the action that turns to the page, whose objectName is `name`.
    QAction* addPage(QWidget* page, const char* name, const QString& title, const QKeySequence& keys);
    QAction* addSidePage(QWidget* page, const char* name, const QString& title, const QKeySequence& keys);

    QString currentName() const { return m_tabs.checkedAction()->objectName(); }

    void save(QSettings& settings) const;
    void restore(const QSettings& settings);

private:
    QAction* addTab(QWidget* page, const char* name, const QString& title, const QKeySequence& keys);
    void arrange();

    QHBoxLayout* m_row;
    QSplitter* m_splitter;
    QStackedWidget* m_stack;
    QActionGroup m_tabs{this};
    QWidget* m_side = nullptr;
    QAction* m_sideTab = nullptr;
    QAction* m_split;
};

} // namespace leash::ui
