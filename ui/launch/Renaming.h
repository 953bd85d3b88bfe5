#pragma once

#include "core/base/Files.h"

#include <functional>

class QWidget;

namespace leash::ui {

/// Returns at once. `chosen` gets what was typed, if that differs from the file's name.
void askForNewName(QWidget* owner, const fs::path& file, const std::function<void(const std::string& name)>& chosen);

/// Gives a job file or a bare kernel a new name before its ending, and its folder too if that is one that we made for
/// it. Returns its new path. Nothing is overwritten.
fs::path renameJob(const fs::path& file, const std::string& name);

} // namespace leash::ui
