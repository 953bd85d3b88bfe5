#include "ui/base/Notice.h"

#include <QtWidgets>

namespace leash::ui {

Notice::Notice(const char* name)
    : m_text(new Label)
{
    m_text->setObjectName(name);
    m_text->setWordWrap(true);
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_text->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(10, 4, 4, 4);
    row->addWidget(m_text, 1);
    hide();
}

void Notice::say(const QString& text, Tone tone, const std::vector<Choice>& choices)
{
    m_tone = tone;
    m_text->setText(text);
    // Later, since one of them may be calling.
    for (auto* button : std::exchange(m_buttons, {})) {
        button->hide();
        button->deleteLater();
    }
    for (const auto& choice : choices) {
        auto* button = m_buttons.emplace_back(new QPushButton(choice.text));
        layout()->addWidget(button);
        connect(button, &QPushButton::clicked, this, [this, act = choice.act] {
            hide();
            if (act)
                act();
        });
    }
    show();
    update();
}

void Notice::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(tintOf(colorOf(m_tone, palette()), 0.5, palette()));
    painter.setBrush(tintOf(colorOf(m_tone, palette()), 0.13, palette()));
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5);
}

} // namespace leash::ui
