#pragma once

#include "core/kernel/model/Finding.h"

#include <Qsci/qsciscintilla.h>

namespace leash::ui {

/// The text of a kernel or a job file, highlighted in the window's colours, with findings on their lines.
class CodeView : public QsciScintilla {
    Q_OBJECT

public:
    enum class Language { OpenCl, JobFile };

    explicit CodeView(Language language);

    /// In one step that can be undone, keeping the cursor's line and the scroll position.
    void replaceText(const QString& replacement);

    void mark(std::vector<Finding> findings);
    void goToLine(unsigned line);
    void toggleComments();

    /// In points, above or below the usual size.
    int zoom() const { return static_cast<int>(SendScintilla(SCI_GETZOOM)); }

protected:
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;

private:
    void applyTheme();
    void fitMargin();
    int columnsInView() const;
    void drawMarks();

    Language m_language;
    std::vector<Finding> m_findings;
    int m_markedWidth = 0; // in characters
};

} // namespace leash::ui
