#pragma once

#include "core/base/Files.h"

#include <QPlainTextEdit>

namespace leash::ui {

/// The end of what a job has printed.
class OutputView : public QPlainTextEdit {
public:
    explicit OutputView(const char* name);

    /// Costs next to nothing while the file stays the same. An empty path shows nothing.
    void display(const fs::path& output);

private:
    std::pair<fs::path, qint64> m_shown; // and its size
};

} // namespace leash::ui
