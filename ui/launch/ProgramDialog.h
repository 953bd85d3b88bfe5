#pragma once

#include "core/jobs/queue/JobRequest.h"
#include "ui/base/Widgets.h"

#include <QDialog>

class QCheckBox;
class QLineEdit;
class QSettings;

namespace leash::ui {

class CapField;

/// Asks for a command line, and turns it into a request for that program to run under the leash. Its options
/// are for that one run.
class ProgramDialog : public QDialog {
    Q_OBJECT

public:
    explicit ProgramDialog(QWidget* parent);

    void accept() override;

    void save(QSettings& settings) const;
    void restore(const QSettings& settings);

signals:
    void runRequested(const leash::JobRequest& request);

private:
    JobRequest request() const;
    void resetOptions();

    QLineEdit* m_command;
    QLineEdit* m_folder;
    QLineEdit* m_name;
    CapField* m_cap;
    QLineEdit* m_slice;
    QCheckBox* m_exact;
    QCheckBox* m_guardsBuilds;
    QCheckBox* m_strict;
    QCheckBox* m_holdsGraphics;
    Label* m_error;
};

} // namespace leash::ui
