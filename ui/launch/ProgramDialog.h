#pragma once

#include "core/jobs/queue/JobRequest.h"
#include "ui/base/Widgets.h"

#include <QDialog>

class QCheckBox;
class QLineEdit;
class QSettings;

namespace leash::ui {

/// Asks for a command line, and turns it into a request for that program to run under the leash.
class ProgramDialog : public QDialog {
    Q_OBJECT

public:
    /// `complete` adds the options that the form has, and may throw.
    ProgramDialog(QWidget* parent, std::function<void(JobRequest&)> complete);

    void accept() override;

    void save(QSettings& settings) const;
    void restore(const QSettings& settings);

signals:
    void runRequested(const leash::JobRequest& request);

private:
    JobRequest request() const;

    std::function<void(JobRequest&)> m_complete;
    QLineEdit* m_command;
    QLineEdit* m_folder;
    QCheckBox* m_guardsBuilds;
    QCheckBox* m_strict;
    QCheckBox* m_holdsGraphics;
    Label* m_error;
};

} // namespace leash::ui
