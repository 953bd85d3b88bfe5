#pragma once

#include "core/base/Files.h"

#include <QStringList>

#include <functional>

class QLineEdit;
class QWidget;

/// File dialogs that return at once, so that the window goes on collecting and drawing behind them.
namespace leash::ui {

using FileChosen = std::function<void(const fs::path& path)>;

void askWhatToOpen(QWidget* owner, const QString& title, const fs::path& folder, const QString& filters,
                   const FileChosen& chosen);

/// Each filter ends with its extension, as in "CSV (*.csv)". A name without one is given the chosen filter's.
void askWhereToSave(QWidget* owner, const QString& title, const fs::path& suggestion, const QStringList& filters,
                    const FileChosen& chosen);

/// As askWhereToSave, for kinds of file that share an extension: `chosen` also gets the position of the filter.
void askWhatToSaveAs(QWidget* owner, const QString& title, const fs::path& suggestion, const QStringList& filters,
                     const std::function<void(const fs::path& path, qsizetype filter)>& chosen);

/// For a path that the user has typed, which may begin with ~.
std::string withHomeExpanded(const std::string& path);

/// Puts the chosen folder into the field.
void askForFolder(QLineEdit* field, const QString& title);

} // namespace leash::ui
