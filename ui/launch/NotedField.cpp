#include "ui/launch/NotedField.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

constexpr int outlineWidth = 2;

} // namespace

NotedField::NotedField(QWidget* editor, QWidget* button)
    : m_editor(editor)
    , m_note(new Label)
{
    m_note->setObjectName(editor->objectName() + " note");
    m_note->setFont(scaledFont(0.88));
    m_note->setWordWrap(true);
    m_note->setMinimumWidth(1);
    m_note->setContentsMargins(4, 0, 0, 0);
    m_note->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_note->hide();
    auto* row = new QHBoxLayout;
    row->setSpacing(2 * outlineWidth);
    row->addWidget(editor, 1);
    if (button)
        row->addWidget(button);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(outlineWidth, outlineWidth, outlineWidth, outlineWidth);
    column->setSpacing(outlineWidth);
    column->addLayout(row);
    column->addWidget(m_note);
    setFocusProxy(editor);
}

void NotedField::level(QWidget& caption) const
{
    caption.setFixedHeight(m_editor->sizeHint().height() + 2 * outlineWidth);
}

void NotedField::showNote(const std::string& text, bool isFault)
{
    constexpr qsizetype longestNote = 300;
    m_isFaulty = isFault;
    // A path would otherwise be cut off, having no space to break at.
    m_note->setText(qtText(text).left(longestNote).replace(QRegularExpression(R"(/(?=\S))"), "/\u200B"));
    m_note->setTone(isFault ? Tone::Bad : Tone::Muted);
    m_note->setVisible(!text.empty());
    m_editor->setAccessibleDescription(qtText(text));
    update();
}

void NotedField::paintEvent(QPaintEvent*)
{
    if (!m_isFaulty)
        return;
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colorOf(Tone::Bad, palette()));
    painter.drawRoundedRect(m_editor->geometry().adjusted(-outlineWidth, -outlineWidth, outlineWidth, outlineWidth), 4,
                            4);
}

} // namespace leash::ui
