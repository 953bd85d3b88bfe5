#include "ui/editor/OpenFiles.h"

#include "core/base/Text.h"

#include <QtWidgets>

namespace leash::ui {

OpenFiles::OpenFiles()
{
    setDocumentMode(true);
    tabBar()->setDrawBase(false);
    tabBar()->setExpanding(false);
    setElideMode(Qt::ElideMiddle);

    // An editor that saves by replacing the file leaves a moment in which there is none.
    m_refreshDue.setSingleShot(true);
    m_refreshDue.setInterval(150ms);
    for (const auto signal : {&QFileSystemWatcher::fileChanged, &QFileSystemWatcher::directoryChanged}) {
        connect(&m_watcher, signal, this, [this] {
            if (!m_refreshDue.isActive())
                m_refreshDue.start();
        });
    }
    connect(&m_refreshDue, &QTimer::timeout, this, [this] {
        watch();
        std::ranges::for_each(files(), &OpenFile::refresh);
    });
    connect(this, &QTabWidget::currentChanged, this, [this] { setFocusProxy(currentWidget()); });
}

OpenFiles::~OpenFiles()
{
    // They leave their unsaved text with m_disk.
    const QSignalBlocker silence(this);
    qDeleteAll(files());
}

std::vector<OpenFile*> OpenFiles::files() const
{
    std::vector<OpenFile*> all(count());
    for (int tab = 0; tab < count(); ++tab)
        all[tab] = static_cast<OpenFile*>(widget(tab));
    return all;
}

OpenFile* OpenFiles::find(const fs::path& path) const
{
    const auto all = files();
    const auto found = std::ranges::find(all, path.lexically_normal(), &OpenFile::path);
    return found == all.end() ? nullptr : *found;
}

UnsavedFiles OpenFiles::unsavedSources() const
{
    UnsavedFiles texts;
    for (const auto* file : files()) {
        if (file->isUnsaved() && lowercase(file->path().extension().string()) != ".toml")
            texts.emplace(file->path(), file->view().text().toStdString());
    }
    return texts;
}

void OpenFiles::add(const std::vector<fs::path>& paths)
{
    for (const auto& path : paths) {
        if (find(path))
            continue;
        auto* file = new OpenFile(path.lexically_normal(), m_disk);
        addTab(file, {});
        file->view().zoomTo(m_zoom);
        connect(&file->view(), &CodeView::SCN_ZOOM, this, [this, file] { setZoom(file->view().zoom()); });
        connect(file, &OpenFile::edited, this, &OpenFiles::showTitles);
        connect(file, &OpenFile::edited, this, &OpenFiles::edited);
        connect(file, &OpenFile::firstRead, this, &OpenFiles::firstRead);
        connect(file, &OpenFile::savedElsewhere, this, &OpenFiles::savedElsewhere);
    }
    showTitles();
    watch();
}

void OpenFiles::closeAllBut(const std::vector<fs::path>& paths)
{
    for (auto* file : files()) {
        if (std::ranges::count(paths, file->path(), &fs::path::lexically_normal) == 0)
            delete file;
    }
}

void OpenFiles::followRename(const fs::path& from, const fs::path& to)
{
    for (auto* file : files()) {
        const auto inFolder = file->path().lexically_relative(from.parent_path());
        file->followRename(file->path() == from ? to : (to.parent_path() / inFolder).lexically_normal());
    }
    showTitles();
    watch();
}

void OpenFiles::setZoom(int points)
{
    constexpr int smallest = -5;
    constexpr int largest = 20;
    m_zoom = std::clamp(points, smallest, largest);
    for (auto* file : files()) {
        if (file->view().zoom() != m_zoom)
            file->view().zoomTo(m_zoom);
    }
}

void OpenFiles::saveAll(const std::function<void(bool)>& then, std::size_t from)
{
    const auto all = files();
    if (from >= all.size()) {
        then(true);
        return;
    }
    all[from]->save([this, then, from, file = all[from]](bool isSaved) {
        if (isSaved) {
            saveAll(then, from + 1);
        } else {
            setCurrentWidget(file);
            then(false);
        }
    });
}

void OpenFiles::showTitles()
{
    for (auto* file : files()) {
        const auto name = qtText(file->path().filename().string()).replace('&', "&&");
        setTabText(indexOf(file), file->isUnsaved() ? name + " •" : name);
        setTabToolTip(indexOf(file), plainToolTip(qtText(file->path().string())));
    }
}

/// The folders too, since a file that has been replaced or removed is no longer watched.
void OpenFiles::watch()
{
    QSet<QString> wanted;
    for (const auto* file : files())
        wanted << qtText(file->path().string()) << qtText(file->path().parent_path().string());
    for (const auto& path : m_watcher.files() + m_watcher.directories()) {
        if (!wanted.remove(path))
            m_watcher.removePath(path);
    }
    if (!wanted.empty())
        m_watcher.addPaths(wanted.values());
}

} // namespace leash::ui
