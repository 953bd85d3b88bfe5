#pragma once

#include "core/base/Files.h"

#include <QComboBox>

class QMenu;
class QSettings;

namespace leash::ui {

/// The examples, and below them the files that were opened lately.
class JobChooser : public QComboBox {
    Q_OBJECT

public:
    JobChooser();

    /// Makes it the current one, and the most recent.
    void display(const fs::path& path);
    void forget(const fs::path& path);

    /// What an example does, or where a file is.
    QString summary() const;

    QMenu* recentMenu() const { return m_menu; }

    void save(QSettings& settings) const;
    void restore(const QSettings& settings);

signals:
    void chosen(const leash::fs::path& path);

private:
    void listRecent();

    QMenu* m_menu;
    QStringList m_recent;
    int m_examples = 0;
};

} // namespace leash::ui
