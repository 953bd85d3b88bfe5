#pragma once

#include <QMenu>

namespace leash::ui {

class DoctorWindow;
class ManualWindow;

/// Its windows are made when they are first wanted.
class HelpMenu : public QMenu {
    Q_OBJECT

public:
    /// `topic` gives the manual's page on what is in view.
    HelpMenu(QWidget* window, const std::function<QString()>& topic);

private:
    void showManual(const QString& link);

    ManualWindow* m_manual = nullptr;
    DoctorWindow* m_doctor = nullptr;
};

} // namespace leash::ui
