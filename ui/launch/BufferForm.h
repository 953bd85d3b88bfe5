#pragma once

#include "ui/launch/Review.h"
#include "ui/launch/TableText.h"

#include <QWidget>

class QComboBox;
class QGridLayout;
class QLineEdit;

namespace leash::ui {

class NotedField;

/// Edits the entry of a buffer, an image, local memory or a sampler. Its editors' objectNames are like "v.count".
class BufferForm : public QWidget {
    Q_OBJECT

public:
    /// Those from which the names of files count.
    struct Folders {
        fs::path read;
        fs::path saved;
    };

    BufferForm(const Field& field, TableText table, std::function<Folders()> folders);

    /// Whether there is an editor for each of the table's keys.
    static bool canEdit(ParameterKind kind, const TableText& table);

    /// Returns whether the field's fault has been shown at one of the editors.
    bool display(const Review& review);

    /// The one that edits this key, if any does.
    NotedField* fieldFor(const std::string& key) const;
    const QWidgetList& tabOrder() const { return m_tabOrder; }

signals:
    void edited(const leash::ui::TableText& table);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void addRow(const std::string& key, const QString& title, QWidget* editor, QWidget* button = nullptr);
    void addLine(const std::string& key, const QString& placeholder, const QString& help);
    void addChoice(const std::string& key, const QStringList& choices, const QString& usual);
    void addContents();
    QWidget* makeBrowser(const std::string& key, QLineEdit* line);
    void chooseContents();
    void showRows();

    std::string m_name;
    TableText m_table;
    TableText m_setAside; // keys that other contents have displaced, in case the user goes back
    std::function<Folders()> m_folders;
    QGridLayout* m_grid;
    QComboBox* m_contents = nullptr;
    std::map<std::string, std::pair<QWidget*, NotedField*>> m_rows; // each key's title and field
    QWidgetList m_tabOrder;
};

} // namespace leash::ui
