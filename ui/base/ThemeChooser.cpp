#include "ui/base/ThemeChooser.h"

#include "ui/base/LegibleStyle.h"

#include <QApplication>
#include <QDBusConnection>
#include <QDBusPendingReply>

namespace leash::ui {
namespace {

constexpr auto portalService = "org.freedesktop.portal.Desktop";
constexpr auto portalPath = "/org/freedesktop/portal/desktop";
constexpr auto portalInterface = "org.freedesktop.portal.Settings";
constexpr auto schemeGroup = "org.freedesktop.appearance";
constexpr auto schemeKey = "color-scheme";
constexpr unsigned darkScheme = 1;

} // namespace

ThemeChooser::ThemeChooser(QObject* owner)
    : QActionGroup(owner)
{
    LegibleStyle::install();
    for (const auto& text : {tr("&System theme"), tr("&Light"), tr("&Dark")})
        addAction(text)->setCheckable(true);
    connect(this, &QActionGroup::triggered, this, &ThemeChooser::apply);
    setTheme(Theme::System);

    auto bus = QDBusConnection::sessionBus();
    bus.connect(portalService, portalPath, portalInterface, "SettingChanged", this,
                SLOT(notePortalSetting(QString, QString, QDBusVariant)));
    auto question = QDBusMessage::createMethodCall(portalService, portalPath, portalInterface, "Read");
    question.setArguments({schemeGroup, schemeKey});
    const auto* call = new QDBusPendingCallWatcher(bus.asyncCall(question), this);
    connect(call, &QDBusPendingCallWatcher::finished, this, [this, call] {
        // Read wraps its answer in two variants.
        if (const QDBusPendingReply<QDBusVariant> reply = *call; reply.isValid())
            notePortalSetting(schemeGroup, schemeKey, reply.value().variant().value<QDBusVariant>());
    });
}

Theme ThemeChooser::theme() const
{
    return static_cast<Theme>(actions().indexOf(checkedAction()));
}

void ThemeChooser::setTheme(Theme theme)
{
    actions().value(static_cast<int>(theme), actions().constFirst())->trigger();
}

void ThemeChooser::notePortalSetting(const QString& group, const QString& key, const QDBusVariant& value)
{
    if (group != schemeGroup || key != schemeKey)
        return;
    m_desktopIsDark = value.variant().toUInt() == darkScheme;
    apply();
}

void ThemeChooser::apply()
{
    applyTheme(theme());
    if (theme() == Theme::System && m_desktopIsDark && !isDark(QApplication::palette()))
        applyTheme(Theme::Dark);
}

} // namespace leash::ui
