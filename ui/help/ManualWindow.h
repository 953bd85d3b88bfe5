#pragma once

#include <QDialog>

class QLineEdit;
class QListWidget;

namespace leash::ui {

class ManualPage;

/// The manual's pages beside their list, which a search narrows.
class ManualWindow : public QDialog {
    Q_OBJECT

public:
    explicit ManualWindow(QWidget* parent);

    /// As in "window.md#keys".
    void display(const QString& link);

private:
    void listPages();
    void search();
    void findNext();

    QLineEdit* m_search;
    QListWidget* m_contents;
    ManualPage* m_page;
};

} // namespace leash::ui
