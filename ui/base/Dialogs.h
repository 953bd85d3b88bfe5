#pragma once

#include "core/base/Files.h"

#include <QStringList>

#include <functional>

class QWidget;

/// File dialogs that return at once, so that the window goes on collecting and drawing behind them.
namespace leash::ui {

using FileChosen = std::function<void(const fs::path& path)>;

void askWhatToOpen(QWidget* owner, const QString& title, const fs::path& folder, const QString& filters,
                   const FileChosen& chosen);

/// Each filter ends with its extension, as in "CSV (*.csv)". A name without one is given the chosen filter's.
void askWhereToSave(QWidget* owner, const QString& title, const fs::path& suggestion, const QStringList& filters,
                    const FileChosen& chosen);

} // namespace leash::ui
