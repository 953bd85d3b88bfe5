#pragma once

#include "core/jobs/check/CheckOrder.h"
#include "ui/editor/OpenFile.h"

#include <QFileSystemWatcher>
#include <QTabWidget>

namespace leash::ui {

/// A tab for each of a job's files, kept in step with the disk.
class OpenFiles : public QTabWidget {
    Q_OBJECT

public:
    OpenFiles();
    ~OpenFiles() override;

    std::vector<OpenFile*> files() const;
    OpenFile* current() const { return static_cast<OpenFile*>(currentWidget()); }
    OpenFile* find(const fs::path& path) const;
    bool areUnsaved() const { return std::ranges::any_of(files(), &OpenFile::isUnsaved); }

    /// Of the kernel's source and headers.
    UnsavedFiles unsavedSources() const;

    void add(const std::vector<fs::path>& paths);
    void closeAllBut(const std::vector<fs::path>& paths);

    /// A job's file has been renamed, and perhaps its folder with it.
    void followRename(const fs::path& from, const fs::path& to);

    /// One for all the files.
    int zoom() const { return m_zoom; }
    void setZoom(int points);

    /// `then` is told whether all were saved. One that was not is brought into view.
    void saveAll(const std::function<void(bool)>& then, std::size_t from = 0);

signals:
    void edited();
    void firstRead(std::filesystem::file_time_type written);
    void savedElsewhere();

private:
    void showTitles();
    void watch();

    SerialPool m_disk;
    QFileSystemWatcher m_watcher;
    QTimer m_refreshDue;
    int m_zoom = 0;
};

} // namespace leash::ui
