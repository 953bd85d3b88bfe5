#pragma once

#include "ui/base/Widgets.h"

namespace leash::ui {

/// An editor over a line that says what it comes to, or what is wrong with it. In the latter case it is outlined.
class NotedField : public QWidget {
public:
    /// The line's objectName is the editor's with " note" after it.
    explicit NotedField(QWidget* editor, QWidget* button = nullptr);

    QWidget& editor() const { return *m_editor; }
    void showValue(const std::string& text) { showNote(text, false); }
    void showFault(const std::string& text) { showNote(text, true); }

    /// Gives a caption for the field the height of its editor, so that the two are level whatever is noted.
    void level(QWidget& caption) const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void showNote(const std::string& text, bool isFault);

    QWidget* m_editor;
    Label* m_note;
    bool m_isFaulty = false;
};

} // namespace leash::ui
