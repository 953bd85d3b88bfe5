#pragma once

#include "ui/base/Background.h"
#include "ui/base/Notice.h"
#include "ui/editor/CodeView.h"
#include "ui/editor/StoredText.h"

#include <QTimer>

namespace leash::ui {

/// One file in the editor. Neither what is typed here nor what is saved from elsewhere is ever lost unasked.
class OpenFile : public QWidget {
    Q_OBJECT

public:
    /// All that touches the disk is done in `disk`, which must outlive this.
    OpenFile(fs::path path, SerialPool& disk);
    ~OpenFile() override;

    const fs::path& path() const { return m_path; }
    CodeView& view() const { return *m_view; }
    Notice& notice() const { return *m_notice; }
    bool isUnsaved() const { return m_isUnsaved; }

    /// Reads the file, to take in what others have saved.
    void refresh();

    /// `then` is told whether the file now holds the text.
    void save(const std::function<void(bool)>& then);

    /// From now on the text belongs to another file, which has yet to be saved.
    void moveTo(const fs::path& path);

    /// The file itself has been given this path.
    void followRename(const fs::path& path);

signals:
    void edited();
    void firstRead(std::filesystem::file_time_type written);
    void savedElsewhere();

private:
    struct Found;

    void adopt(const Found& found);
    void recover(const Found& found);
    void askWhichToKeep();
    void revert();
    void noteEdit();
    void keepCopy();
    void offerCopy(const QString& failure);
    void saveCopy();

    fs::path m_path;
    fs::path m_copyPlace;
    SerialPool& m_disk;
    Notice* m_notice;
    CodeView* m_view;
    QTimer m_copyDue;

    std::optional<StoredText> m_stored; // as it was last read or written
    std::string m_base;                 // a digest of what the text was typed over
    bool m_isUnsaved = false;
    int m_saves = 0; // under way
};

} // namespace leash::ui
