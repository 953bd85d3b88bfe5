#pragma once

#include "core/queue/JobRequest.h"
#include "ui/base/Widgets.h"
#include "ui/device/Monitor.h"
#include "ui/launch/ArgumentFields.h"
#include "ui/launch/OptionFields.h"
#include "ui/launch/ProgramDialog.h"

#include <QFileSystemWatcher>

class QComboBox;

namespace leash::ui {

/// Chooses a job and turns what the user types into a request. Its actions() belong in the File menu.
class LaunchForm : public Tile {
    Q_OBJECT

public:
    explicit LaunchForm(const Monitor& monitor);

    void open(const fs::path& path, JobDraft::Edits edits = {});
    void openFirstExample();

    /// As soon as the file has been read and the devices are known.
    void run();

    void save(QSettings& settings) const;
    void restore(const QSettings& settings);

signals:
    void runRequested(const leash::JobRequest& request);

private:
    QAction* addFormAction(const char* name, const QString& text, const QList<QKeySequence>& keys,
                           void (LaunchForm::*slot)());
    void layOut(QAction* openAction, QAction* programAction);
    void orderTabs();
    void read();
    void settle();
    void showErrors(const std::vector<std::string>& errors);
    std::optional<JobRequest> request();
    void chooseFile();
    void chooseProgram() { m_program->open(); }
    void editSource();
    void copyCommand();

    const Monitor& m_monitor;
    QComboBox* m_chooser;
    Label* m_summary;
    Label* m_errors;
    ArgumentFields* m_arguments;
    OptionFields* m_options;
    ProgramDialog* m_program;
    QPushButton* m_runButton;
    QToolButton* m_editButton = nullptr;
    QToolButton* m_programButton = nullptr;
    QToolButton* m_copyButton = nullptr;
    QAction* m_run = nullptr;
    QFileSystemWatcher m_watcher;

    fs::path m_path;
    std::uint64_t m_readings = 0; // only the answer to the latest is wanted
    bool m_isReading = false;
    bool m_wantsRun = false;
};

} // namespace leash::ui
