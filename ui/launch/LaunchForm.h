#pragma once

#include "core/jobs/queue/JobRequest.h"
#include "ui/base/Background.h"
#include "ui/base/Widgets.h"
#include "ui/device/Monitor.h"
#include "ui/launch/ArgumentFields.h"
#include "ui/launch/JobChooser.h"
#include "ui/launch/OptionFields.h"
#include "ui/launch/ProgramDialog.h"
#include "ui/launch/RememberedValues.h"

#include <QTimer>

namespace leash::ui {

/// Chooses a job and turns what the user types into a request. Its actions() belong in the File menu.
class LaunchForm : public Tile {
    Q_OBJECT

public:
    explicit LaunchForm(const Monitor& monitor);

    /// Without `edits`, the fields have what was last typed for this file.
    void open(const fs::path& path, const std::optional<JobDraft::Edits>& edits = {});
    void open(const JobRequest& request);
    void openFirstExample();

    /// The job's files have moved, and all else stays as it is.
    void follow(const fs::path& path);

    /// Reads the job anew, with this text in place of its files.
    void read(UnsavedFiles unsaved = {});

    const fs::path& path() const { return m_path; }
    const JobDraft& draft() const { return m_arguments->draft(); }
    const DeviceInfo* device() const { return m_monitor.device(); }

    /// If the fields have an error there is none, and the form says why.
    std::optional<JobRequest> request();
    std::optional<JobRequest> peek() const;

    /// Before a job is run or written, `saver` is to save its files and then, if it could, to call what it is given.
    using Saver = std::function<void(const std::function<void()>& then)>;
    void setSaver(Saver saver) { m_saver = std::move(saver); }

    /// As soon as the files are saved and read, and the devices are known. `justBefore` is called if it comes to that.
    void run(const std::function<void()>& justBefore = {});

    void save(QSettings& settings) const;
    void restore(const QSettings& settings);

signals:
    void opened();
    void wasRead();
    void edited();
    void created();
    void renamed(const leash::fs::path& from, const leash::fs::path& to);
    void runRequested(const leash::JobRequest& request);

private:
    QAction* addFormAction(const char* name, const QString& text, const QList<QKeySequence>& keys,
                           const std::function<void()>& act);
    void layOut(QAction* openAction, QAction* programAction);
    void orderTabs();
    void noteEdit();
    void setEdits(JobDraft::Edits edits);
    void chooseKernel(const std::string& name);
    void rememberIn(RememberedValues& values) const;
    void review();
    std::function<Review()> reviewOf(const JobRequest& request) const;
    void submitIfSound(const JobRequest& request, const std::function<void()>& justBefore);
    void whenSavedAndRead(const std::function<void()>& act);
    void settle();
    void showErrors(const std::vector<Remark>& errors);
    void showFailure(const QString& message) { showErrors({{.text = message.toStdString()}}); }
    BufferForm::Folders folders() const;
    JobRequest typedRequest() const;
    JobRequest checkedRequest() const;
    void create();
    void rename(const std::string& name);
    void chooseFile();
    void saveJob();
    void writeJob(const fs::path& target);
    void copyCommand();

    const Monitor& m_monitor;
    JobChooser* m_chooser;
    Label* m_summary;
    Label* m_errors;
    ArgumentFields* m_arguments;
    OptionFields* m_options;
    ProgramDialog* m_program;
    QPushButton* m_runButton;
    QToolButton* m_openButton = nullptr;
    QToolButton* m_copyButton = nullptr;
    QAction* m_run = nullptr;
    QAction* m_saveJob = nullptr;
    QAction* m_rename = nullptr;
    QAction* m_reset = nullptr;
    QWidgetList m_lastInTabOrder;

    fs::path m_path;
    Saver m_saver;
    NewestWork m_reading;
    std::function<void()> m_whenRead;
    RememberedValues m_remembered;
    QTimer m_reviewDue;
    NewestWork m_reviewing;
    SerialPool m_submitting;
};

} // namespace leash::ui
