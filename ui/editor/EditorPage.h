#pragma once

#include "ui/base/Widgets.h"
#include "ui/editor/LiveCheck.h"
#include "ui/jobs/JobModel.h"

#include <QTimer>

class QSettings;

namespace leash::ui {

class FindBar;
class FindingList;
class LaunchForm;
class OpenFiles;

/// Edits the files of the job in the launch form, and checks them as they are typed. Its actions() belong in the Edit
/// menu.
class EditorPage : public Tile {
    Q_OBJECT

public:
    EditorPage(LaunchForm& form, JobModel& jobs);

    QAction* saveAction() const { return m_save; }

    void save(QSettings& settings) const;
    void restore(const QSettings& settings);

signals:
    /// "✕ 2", "⚠ 1", "•" for unsaved text, or nothing.
    void badgeChanged(const QString& badge);
    void needsAttention();

private:
    void layOut();
    void followForm();
    void noteEdit();
    void check();
    void saveFiles(const std::function<void()>& then);
    void readSaved();
    void rerun();
    void showAnswer(const CheckResult& result);
    void showFindingsOf(const JobView& job);
    void showFindings(std::vector<Finding> findings, const QString& whenNone);
    void showBadge();
    void openInSystemEditor();

    LaunchForm& m_form;
    JobModel& m_jobs;
    OpenFiles* m_files;
    FindBar* m_findBar;
    FindingList* m_findings;
    Label* m_status;
    QAction* m_save;
    QAction* m_rerunOnSave;
    LiveCheck m_check;
    QTimer m_readDue;
    QTimer m_checkDue;
    QTimer m_rerunDue;
    fs::path m_job; // whose files are open

    bool m_awaitsRerun = false;
    std::optional<JobId> m_lastRerun;
};

} // namespace leash::ui
