#include "ui/base/Widgets.h"

#include <QAction>
#include <QApplication>
#include <QPainter>
#include <QWindow>

namespace leash::ui {

QString plainToolTip(const QString& text)
{
    return text.isEmpty() ? text : "<p style='white-space: pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

Label::Label(const QString& text, Tone tone)
{
    setTextFormat(Qt::PlainText);
    setText(text);
    setTone(tone);
}

Label* Label::heading(const QString& text)
{
    auto* label = new Label(text);
    label->setFont(scaledFont(1, QFont::DemiBold));
    return label;
}

void Label::setTone(Tone tone)
{
    m_tone = tone;
    const auto color = colorOf(tone, QApplication::palette());
    if (palette().color(foregroundRole()) == color)
        return;
    QPalette own;
    own.setColor(QPalette::WindowText, color);
    own.setColor(QPalette::Text, color);
    own.setColor(foregroundRole(), color);
    setPalette(own);
}

void Label::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange)
        setTone(m_tone);
    QLabel::changeEvent(event);
}

void Tile::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(colorOf(Tone::Border, palette()));
    painter.setBrush(colorOf(Tone::Surface, palette()));
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
}

void AccentButton::paintEvent(QPaintEvent*)
{
    const auto ink = colorOf(isEnabled() ? Tone::Surface : Tone::Muted, palette());
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(
        tintOf(colorOf(isEnabled() ? Tone::Accent : Tone::Grid, palette()), isDown() ? 0.75 : 1, palette()));
    painter.drawRoundedRect(rect(), 4, 4);
    painter.setPen(ink);
    if (hasFocus())
        painter.drawRoundedRect(QRectF(rect()).adjusted(2.5, 2.5, -2.5, -2.5), 2, 2);
    painter.drawText(rect(), Qt::AlignCenter | Qt::TextShowMnemonic, text());
}

QAction* makeAction(QWidget* owner, const char* name, const QString& text, const QList<QKeySequence>& shortcuts)
{
    auto* action = new QAction(text, owner);
    action->setObjectName(name);
    action->setShortcuts(shortcuts);
    if (!shortcuts.empty()) {
        action->setToolTip(
            QString("%1 (%2)").arg(action->iconText(), action->shortcut().toString(QKeySequence::NativeText)));
    }
    return action;
}

QToolButton* buttonFor(QAction* action)
{
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setToolButtonStyle(Qt::ToolButtonTextOnly);
    button->setMinimumSize(button->fontMetrics().height() * 3, button->fontMetrics().height() + 10);
    return button;
}

bool isOnScreen(const QWidget& widget)
{
    const auto* window = widget.window();
    return widget.isVisible() && !window->isMinimized() && window->windowHandle()
        && window->windowHandle()->isExposed();
}

} // namespace leash::ui
