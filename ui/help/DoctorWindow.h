#pragma once

#include "ui/base/Widgets.h"

#include <QDialog>
#include <QProcess>

class QPlainTextEdit;

namespace leash::ui {

/// What `gpuleash doctor` says, as it says it.
class DoctorWindow : public QDialog {
    Q_OBJECT

public:
    explicit DoctorWindow(QWidget* parent);
    ~DoctorWindow() override;

    /// Comes to the front, and checks anew unless it is checking.
    void examine();

private:
    void conclude();

    QPlainTextEdit* m_report;
    Label* m_status;
    QPushButton* m_again;
    QProcess m_doctor;
};

} // namespace leash::ui
