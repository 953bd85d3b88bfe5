#include "ui/launch/Renaming.h"

#include "core/base/Error.h"
#include "ui/base/Widgets.h"
#include "ui/launch/OwnKernels.h"

#include <QtWidgets>

namespace leash::ui {

void askForNewName(QWidget* owner, const fs::path& file, const std::function<void(const std::string&)>& chosen)
{
    const auto oldName = qtText(file.stem().string());
    auto* dialog = new QInputDialog(owner);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(QObject::tr("Rename"));
    dialog->setLabelText(QObject::tr("The new name of the file, and so of its jobs:"));
    dialog->setOkButtonText(QObject::tr("Rename"));
    dialog->setTextValue(oldName);
    QObject::connect(dialog, &QInputDialog::textValueSelected, owner,
                     [chosen, oldName, ending = qtText(file.extension().string())](const QString& typed) {
                         auto name = typed.trimmed();
                         name.chop(name.endsWith(ending) ? ending.size() : 0);
                         if (name != oldName)
                             chosen(name.toStdString());
                     });
    dialog->open();
}

fs::path renameJob(const fs::path& file, const std::string& name)
{
    if (name.empty() || name.starts_with('.')
        || std::ranges::any_of(name, [](unsigned char c) { return c == '/' || c < ' '; }))
        throw badInput("a name cannot be empty, begin with a dot, or hold a slash");
    const auto target = file.parent_path() / (name + file.extension().string());
    if (QFile old(file); !old.rename(target))
        throw badInput("{} cannot be renamed {}: {}", file.filename().string(), target.filename().string(),
                       old.errorString().toStdString());

    // Where another kernel has that folder, this one keeps its own.
    const auto folder = file.parent_path().parent_path() / name;
    const bool hasMoved = ownKernels::isUnplaced(file) && !fs::exists(folder)
        && QDir().rename(qtText(file.parent_path().string()), qtText(folder.string()));
    return hasMoved ? folder / target.filename() : target;
}

} // namespace leash::ui
