#pragma once

#include <QActionGroup>
#include <QStackedWidget>
#include <QToolButton>

class QHBoxLayout;

namespace leash::ui {

/// Text with a line under it while its action is checked.
class Tab : public QToolButton {
public:
    explicit Tab(QAction* action);

    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
};

/// Shows one of its pages. Their row of tabs is to be put in some layout of the owner's.
class TabbedStack : public QStackedWidget {
public:
    TabbedStack();

    /// Returns the action that turns to the page, whose objectName is `name`.
    QAction* addPage(QWidget* page, const char* name, const QString& title, const QList<QKeySequence>& keys = {});

    QHBoxLayout* tabRow() const { return m_row; }
    QList<QAction*> tabs() const { return m_tabs.actions(); }
    QString currentName() const { return m_tabs.checkedAction()->objectName(); }

private:
    QHBoxLayout* m_row;
    QActionGroup m_tabs{this};
};

} // namespace leash::ui
