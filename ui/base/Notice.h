#pragma once

#include "ui/base/Widgets.h"

#include <functional>

namespace leash::ui {

/// A strip that says something, until one of its buttons is pressed.
class Notice : public QWidget {
public:
    struct Choice {
        QString text;
        std::function<void()> act;
    };

    /// `name` is the objectName of its text.
    explicit Notice(const char* name);

    void say(const QString& text, Tone tone, const std::vector<Choice>& choices = {{QObject::tr("Dismiss")}});

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Label* m_text;
    QList<QPushButton*> m_buttons;
    Tone m_tone = Tone::Text;
};

} // namespace leash::ui
