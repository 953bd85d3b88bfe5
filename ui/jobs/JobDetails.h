#pragma once

#include "core/jobs/queue/Jobs.h"

#include <QTabWidget>

class QPlainTextEdit;

namespace leash::ui {

class OutputView;

/// How the selected job is doing or how it went, and the end of what its kernel printed.
class JobDetails : public QTabWidget {
    Q_OBJECT

public:
    JobDetails();

    void display(const JobView& job, const fs::path& output);
    void displayNothing();

private:
    QPlainTextEdit* m_summary;
    OutputView* m_output;
};

} // namespace leash::ui
