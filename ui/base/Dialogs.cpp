#include "ui/base/Dialogs.h"

#include "ui/base/Widgets.h"

#include <QFileDialog>

namespace leash::ui {
namespace {

QFileDialog* makeFileDialog(QWidget* owner, const QString& title, const fs::path& folder, const FileChosen& chosen)
{
    auto* dialog = new QFileDialog(owner, title, qtText(folder.string()));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    QObject::connect(dialog, &QFileDialog::fileSelected, owner,
                     [chosen](const QString& path) { chosen(path.toStdString()); });
    return dialog;
}

QString extensionOf(const QString& filter)
{
    return filter.section('.', -1).chopped(1);
}

} // namespace

void askWhatToOpen(QWidget* owner, const QString& title, const fs::path& folder, const QString& filters,
                   const FileChosen& chosen)
{
    auto* dialog = makeFileDialog(owner, title, folder, chosen);
    dialog->setFileMode(QFileDialog::ExistingFile);
    dialog->setNameFilter(filters);
    dialog->open();
}

void askWhereToSave(QWidget* owner, const QString& title, const fs::path& suggestion, const QStringList& filters,
                    const FileChosen& chosen)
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
