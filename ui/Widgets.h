#pragma once

#include "ui/Theme.h"

#include <QLabel>
#include <QToolButton>

namespace leash::ui {

inline QString qtText(std::string_view text)
{
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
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

/// An action whose tooltip names its first shortcut. `name` is its objectName.
QAction* makeAction(QWidget* owner, const char* name, const QString& text, const QList<QKeySequence>& shortcuts);

QToolButton* buttonFor(QAction* action);

/// False while the window is hidden, minimised or on another desktop.
bool isOnScreen(const QWidget& widget);

} // namespace leash::ui
