#pragma once

#include "ui/base/Theme.h"

#include <QActionGroup>

class QDBusVariant;

namespace leash::ui {

/// An action for each Theme, in its order. Before 6.5, Qt's palette stays light on a desktop such as GNOME that is set
/// to dark, so for the system's theme this also asks the desktop portal.
class ThemeChooser : public QActionGroup {
    Q_OBJECT

public:
    explicit ThemeChooser(QObject* owner);

    Theme theme() const;
    void setTheme(Theme theme);

private slots:
    void notePortalSetting(const QString& group, const QString& key, const QDBusVariant& value);

private:
    void apply();

    bool m_desktopIsDark = false;
};

} // namespace leash::ui
