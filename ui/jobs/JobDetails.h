#pragma once

#include "core/queue/Jobs.h"

#include <QTabWidget>

class QPlainTextEdit;

namespace leash::ui {

/// How the selected job is doing or how it went, and the end of what its kernel printed.
class JobDetails : public QTabWidget {
    Q_OBJECT

public:
    JobDetails();

    void display(const JobView& job, const fs::path& output);
    void displayNothing();

private:
    QPlainTextEdit* addPage(const char* name, const QString& title);
    void displayOutput(const fs::path& output);

    QPlainTextEdit* m_summary;
    QPlainTextEdit* m_output;
    std::pair<fs::path, qint64> m_outputShown; // and its size
};

} // namespace leash::ui
