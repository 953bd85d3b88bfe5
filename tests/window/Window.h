#pragma once

#include "core/base/Folders.h"
#include "tests/support/Sandbox.h"
#include "ui/MainWindow.h"
#include "ui/base/Widgets.h"

#include <QTest>
#include <QtWidgets>
#include <gtest/gtest.h>

namespace leash::ui {

/// The limit only keeps a failure from hanging.
inline bool soon(const std::function<bool()>& condition)
{
    return QTest::qWaitFor(condition, 120'000);
}

/// Drives the real window, in folders of its own.
class Window : public testing::Test {
protected:
    void TearDown() override
    {
        m_window.reset();
        QThreadPool::globalInstance()->waitForDone();
    }

    void open(const std::optional<fs::path>& file = {}, bool start = false)
    {
        m_window.reset();
        m_window = std::make_unique<MainWindow>(file, start, Roots{"sys", "proc"});
        m_window->resize(1280, 720);
        m_window->show();
        // Xvfb has no window manager to do this.
        m_window->activateWindow();
        ASSERT_TRUE(QTest::qWaitForWindowActive(m_window.get()));
        ASSERT_TRUE(
            soon([&] { return !window().monitor().isSearching() && (has("--global") || !formErrors().isEmpty()); }));
    }

    MainWindow& window() { return *m_window; }
    bool has(const char* name) { return m_window->findChild<QWidget*>(name) != nullptr; }

    template <class T>
    T& find(const QString& name = {})
    {
        auto* found = m_window->findChild<T*>(name);
        if (!found)
            throw std::runtime_error("the window has no " + name.toStdString());
        return *found;
    }

    void type(const char* name, const QString& text)
    {
        find<QLineEdit>(name).selectAll();
        QTest::keyClicks(&find<QLineEdit>(name), text);
    }

    /// Opens a buffer's form.
    void unfold(const char* name) { find<QAbstractButton>(name).setChecked(true); }

    void choose(const char* name, const QString& text)
    {
        auto& chooser = find<QComboBox>(name);
        ASSERT_GE(chooser.findText(text), 0);
        chooser.setCurrentText(text);
        emit chooser.activated(chooser.currentIndex());
    }

    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = Qt::ControlModifier)
    {
        QTest::keyClick(m_window->windowHandle(), key, modifiers);
    }
    std::string field(const char* name) { return find<QLineEdit>(name).text().toStdString(); }
    QString formErrors() { return find<QLabel>("formErrors").text(); }
    QString details() { return find<QPlainTextEdit>("details").toPlainText(); }
    Cap boardCap() { return Board().cap(window().monitor().device()->key()); }
    Cap storedCap() { return CapSettings(folders::config() / "caps.json").capOf(window().monitor().device()->key()); }

    std::string copiedCommand()
    {
        find<QAction>("copy").trigger();
        return QGuiApplication::clipboard()->text().toStdString();
    }

    /// "1 running, 2 queued".
    std::string listing()
    {
        std::vector<std::string> rows;
        for (const auto& job : window().jobs().jobs())
            rows.push_back(fmt::format("{} {}", numberOf(job.id()), job.state()));
        return fmt::format("{}", fmt::join(rows, ", "));
    }

    testing::AssertionResult lists(const std::string& jobs)
    {
        return soon([&] { return listing() == jobs; }) ? testing::AssertionSuccess()
                                                       : testing::AssertionFailure() << listing();
    }

    void trigger(const char* action) { find<QAction>(action).trigger(); }

    /// Answers the file dialog that is open.
    void chooseFile(const fs::path& path)
    {
        auto& dialog = find<QFileDialog>();
        const QPointer<QFileDialog> isOpen(&dialog);
        dialog.findChild<QListView*>("listView")->clearSelection();
        dialog.findChild<QLineEdit*>("fileNameEdit")->setText(qtText(path.string()));
        static_cast<QDialog&>(dialog).accept();
        ASSERT_TRUE(soon([&] { return !isOpen; }));
    }

    bool jobEnds()
    {
        return soon([&] { return window().jobs().rowCount() > 0 && !window().jobs().hasLiveJobs(); });
    }

    const test::Sandbox sandbox;

private:
    std::unique_ptr<MainWindow> m_window;
};

} // namespace leash::ui
