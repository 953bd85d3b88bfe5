#include "ui/editor/OpenFile.h"

#include "core/base/Text.h"
#include "ui/base/Dialogs.h"
#include "ui/editor/Unsaved.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

constexpr auto copyDelay = 300ms;

std::string digestOf(const std::optional<StoredText>& stored)
{
    return stored ? unsaved::digest(stored->bytes.toStdString()) : "";
}

} // namespace

struct OpenFile::Found {
    std::optional<StoredText> stored;
    std::optional<QString> failure;
    std::optional<unsaved::Copy> copy;
    fs::file_time_type written;
};

OpenFile::OpenFile(fs::path path, SerialPool& disk)
    : m_path(std::move(path))
    , m_copyPlace(unsaved::placeFor(m_path))
    , m_disk(disk)
    , m_notice(new Notice("fileNotice"))
    , m_view(new CodeView(lowercase(m_path.extension().string()) == ".toml" ? CodeView::Language::JobFile
                                                                            : CodeView::Language::OpenCl))
{
    m_view->setObjectName(qtText(m_path.filename().string()));
    m_view->setAccessibleName(m_view->objectName());
    m_view->setReadOnly(true);
    setFocusProxy(m_view);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(m_notice);
    column->addWidget(m_view, 1);

    m_copyDue.setSingleShot(true);
    connect(&m_copyDue, &QTimer::timeout, this, &OpenFile::keepCopy);
    connect(m_view, &QsciScintilla::textChanged, this, &OpenFile::noteEdit);
    refresh();
}

OpenFile::~OpenFile()
{
    if (m_copyDue.isActive())
        keepCopy();
}

void OpenFile::refresh()
{
    const auto read = [path = m_path, copyPlace = m_copyPlace] {
        Found found{.copy = unsaved::find(copyPlace)};
        found.failure = failureOf([&] {
            found.stored = StoredText::read(path);
            found.written = fs::last_write_time(path);
        });
        return found;
    };
    const auto take = [this, path = m_path](const Found& found) {
        if (m_saves == 0 && path == m_path)
            adopt(found);
    };
    runInBackground(this, read, take, m_disk);
}

void OpenFile::adopt(const Found& found)
{
    if (m_view->isReadOnly()) {
        recover(found);
        if (found.stored)
            emit firstRead(found.written);
    } else if (!found.stored) {
        // The text here may now be all that is left of it.
        if (std::exchange(m_stored, {}))
            m_notice->say(tr("%1. Saving writes it anew.").arg(found.failure.value_or("")), Tone::Limit);
        m_base.clear();
        noteEdit();
    } else if (!m_stored || m_stored->bytes != found.stored->bytes) {
        const bool isUntouched = !m_isUnsaved || m_view->text() == found.stored->text;
        m_stored = found.stored;
        if (isUntouched)
            revert();
        else
            askWhichToKeep();
        emit savedElsewhere();
    }
}

/// Shows the file for the first time, with whatever was typed into it before the window last went.
void OpenFile::recover(const Found& found)
{
    if (!found.stored && !found.copy) {
        m_notice->say(found.failure.value_or(""), Tone::Bad, {});
        return;
    }
    m_stored = found.stored;
    m_view->setReadOnly(false);
    revert();
    m_view->SendScintilla(QsciScintilla::SCI_EMPTYUNDOBUFFER);
    if (!found.copy || qtText(found.copy->text) == m_view->text())
        return;

    m_view->replaceText(qtText(found.copy->text));
    if (m_stored && found.copy->base != m_base) {
        m_base = found.copy->base;
        askWhichToKeep();
    } else {
        m_notice->say(tr("This is text that you had not saved."), Tone::Accent,
                      {{tr("Keep it")}, {tr("Discard it"), [this] { revert(); }}});
    }
}

void OpenFile::askWhichToKeep()
{
    m_notice->say(
        tr("The file was saved elsewhere while you were changing it here."), Tone::Limit,
        {{tr("Keep mine"), [this] { m_base = digestOf(m_stored); }}, {tr("Load the file"), [this] { revert(); }}});
}

/// Undo brings the text back.
void OpenFile::revert()
{
    m_notice->hide();
    m_base = digestOf(m_stored);
    m_view->replaceText(m_stored ? m_stored->text : "");
    noteEdit();
}

void OpenFile::noteEdit()
{
    const bool wasUnsaved = std::exchange(m_isUnsaved, !m_stored || m_view->text() != m_stored->text);
    // Not restarted by each key, or steady typing would never be copied.
    if ((wasUnsaved || m_isUnsaved) && !m_copyDue.isActive())
        m_copyDue.start(copyDelay);
    emit edited();
}

void OpenFile::keepCopy()
{
    m_copyDue.stop();
    const auto copy = m_isUnsaved ? std::optional(unsaved::Copy{m_view->text().toStdString(), m_base}) : std::nullopt;
    const auto keep = [place = m_copyPlace, copy] {
        if (copy)
            unsaved::store(place, *copy);
        else
            fs::remove(place);
    };
    const auto warn = [this](const QString& message) {
        if (m_notice->isHidden())
            m_notice->say(tr("Unsaved text would not survive a crash: %1").arg(message), Tone::Limit);
    };
    tryInBackground(this, keep, [] {}, warn, m_disk);
}

void OpenFile::save(const std::function<void(bool)>& then)
{
    if (!m_isUnsaved || m_view->isReadOnly()) {
        then(true);
        return;
    }
    const auto saved = m_stored.value_or(StoredText{}).with(m_view->text());
    const auto write = [path = m_path, saved, base = m_base] {
        // The watcher may not have noticed yet, or at all on a network folder.
        Found found;
        failureOf([&] { found.stored = StoredText::read(path); });
        if (found.stored && found.stored->bytes != saved.bytes && digestOf(found.stored) != base)
            return found;
        return Found{.failure = failureOf([&] { saved.write(path); })};
    };
    const auto finish = [this, saved, then](const Found& obstacle) {
        --m_saves;
        if (obstacle.stored) {
            m_stored = obstacle.stored;
            askWhichToKeep();
        } else if (obstacle.failure) {
            offerCopy(*obstacle.failure);
        } else {
            m_stored = saved;
            m_base = digestOf(saved);
            m_notice->hide();
        }
        noteEdit();
        then(!obstacle.stored && !obstacle.failure);
    };
    ++m_saves;
    runInBackground(this, write, finish, m_disk);
}

void OpenFile::offerCopy(const QString& failure)
{
    m_notice->say(failure, Tone::Bad, {{tr("Save a copy…"), [this] { saveCopy(); }}, {tr("Dismiss")}});
}

void OpenFile::saveCopy()
{
    const auto filter = tr("The same kind (*%1)").arg(qtText(m_path.extension().string()));
    askWhereToSave(this, tr("Save a copy"), m_path, {filter}, [this](const fs::path& path) {
        const auto copy = m_stored.value_or(StoredText{}).with(m_view->text());
        tryInBackground(
            this, [copy, path] { copy.write(path); }, [] {}, std::bind_front(&OpenFile::offerCopy, this), m_disk);
    });
}

void OpenFile::followRename(const fs::path& path)
{
    m_path = path;
    m_disk.start([old = std::exchange(m_copyPlace, unsaved::placeFor(path))] { failureOf([&] { fs::remove(old); }); });
    keepCopy();
    m_view->setObjectName(qtText(m_path.filename().string()));
    m_view->setAccessibleName(m_view->objectName());
    refresh();
}

void OpenFile::moveTo(const fs::path& path)
{
    m_isUnsaved = false;
    keepCopy();
    m_path = path;
    m_copyPlace = unsaved::placeFor(path);
    m_stored.reset();
    m_base.clear();
    noteEdit();
    keepCopy();
}

} // namespace leash::ui
