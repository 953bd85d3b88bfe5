#pragma once

#include <QString>

namespace leash::ui {

/// Through the desktop's notification service, if it has one. Both are plain text.
void notifyDesktop(const QString& title, const QString& body);

} // namespace leash::ui
