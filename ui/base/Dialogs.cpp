#include "ui/base/Dialogs.h"

#include "ui/base/Widgets.h"

#include <QFileDialog>
#include <QLineEdit>

namespace leash::ui {
namespace {

QFileDialog* makeFileDialog(QWidget* owner, const QString& title, const fs::path& folder,
                            const std::function<void(const fs::path&, qsizetype)>& chosen)
{
    auto* dialog = new QFileDialog(owner, title, qtText(folder.string()));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    QObject::connect(dialog, &QFileDialog::fileSelected, owner, [chosen, dialog](const QString& path) {
        chosen(path.toStdString(), std::max<qsizetype>(dialog->nameFilters().indexOf(dialog->selectedNameFilter()), 0));
    });
    return dialog;
}

QString extensionOf(const QString& filter)
{
    return filter.section("(*", -1).mid(1).section(')', 0, 0);
}

} // namespace

void askWhatToOpen(QWidget* owner, const QString& title, const fs::path& folder, const QString& filters,
                   const FileChosen& chosen)
{
    auto* dialog = makeFileDialog(owner, title, folder, [chosen](const fs::path& path, qsizetype) { chosen(path); });
    dialog->setFileMode(QFileDialog::ExistingFile);
    dialog->setNameFilter(filters);
    dialog->open();
}

void askWhereToSave(QWidget* owner, const QString& title, const fs::path& suggestion, const QStringList& filters,
                    const FileChosen& chosen)
{
    askWhatToSaveAs(owner, title, suggestion, filters, [chosen](const fs::path& path, qsizetype) { chosen(path); });
}

std::string withHomeExpanded(const std::string& path)
{
    return path == "~" || path.starts_with("~/") ? QDir::homePath().toStdString() + path.substr(1) : path;
}

void askForFolder(QLineEdit* field, const QString& title)
{
    auto* dialog = makeFileDialog(field, title, field->text().toStdString(),
                                  [field](const fs::path& path, qsizetype) { field->setText(qtText(path.string())); });
    dialog->setFileMode(QFileDialog::Directory);
    dialog->setOption(QFileDialog::ShowDirsOnly);
    dialog->open();
}

void askWhatToSaveAs(QWidget* owner, const QString& title, const fs::path& suggestion, const QStringList& filters,
                     const std::function<void(const fs::path&, qsizetype)>& chosen)
{
    auto* dialog = makeFileDialog(owner, title, suggestion.parent_path(), chosen);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilters(filters);
    dialog->setDefaultSuffix(extensionOf(filters.first()));
    dialog->selectFile(qtText(suggestion.filename().string()));
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog,
                     [dialog](const QString& filter) { dialog->setDefaultSuffix(extensionOf(filter)); });
    dialog->open();
}

} // namespace leash::ui
