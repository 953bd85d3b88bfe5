#pragma once

#include "ui/base/Theme.h"

#include <QLabel>
#include <QPushButton>
#include <QToolButton>

namespace leash::ui {

inline QString qtText(std::string_view text)
{
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

inline QString capitalized(const QString& text)
{
    return text.left(1).toUpper() + text.mid(1);
}

/// Stands for a value that is not known.
inline QString noValue()
{
    return QStringLiteral("–");
}

/// Qt takes a tooltip that looks like markup for markup.
QString plainToolTip(const QString& text);

/// Plain text, whatever it holds, in a tone that follows the palette.
class Label : public QLabel {
public:
    explicit Label(const QString& text = {}, Tone tone = Tone::Text);

    static Label* heading(const QString& text);

    void setTone(Tone tone);

protected:
    void changeEvent(QEvent* event) override;

private:
    Tone m_tone = Tone::Text;
};

/// The rounded surface that each part of the window sits on.
class Tile : public QWidget {
protected:
    void paintEvent(QPaintEvent* event) override;
};

/// The one button that stands out. A style sheet could do this, but would not follow the palette.
class AccentButton : public QPushButton {
public:
    using QPushButton::QPushButton;

protected:
    void paintEvent(QPaintEvent* event) override;
};

/// An action whose tooltip names its first shortcut. `name` is its objectName.
QAction* makeAction(QWidget* owner, const char* name, const QString& text, const QList<QKeySequence>& shortcuts);

QToolButton* buttonFor(QAction* action);

/// False while the window is hidden, minimised or on another desktop.
bool isOnScreen(const QWidget& widget);

} // namespace leash::ui
