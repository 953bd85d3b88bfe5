#include "ui/base/Tabs.h"

#include "ui/base/Widgets.h"

#include <QtWidgets>

namespace leash::ui {

Tab::Tab(QAction* action)
{
    setDefaultAction(action);
    setFont(scaledFont(1, QFont::DemiBold));
    setAttribute(Qt::WA_Hover);
}

QSize Tab::sizeHint() const
{
    return fontMetrics().size(Qt::TextShowMnemonic, text()) + QSize(24, 10);
}

void Tab::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colorOf(Tone::Border, palette()));
    if (underMouse() || hasFocus())
        painter.drawRoundedRect(rect(), 4, 4);
    painter.setBrush(colorOf(Tone::Accent, palette()));
    if (isChecked())
        painter.drawRoundedRect(QRectF(8, height() - 3, width() - 16, 3), 1.5, 1.5);
    painter.setPen(colorOf(isChecked() ? Tone::Text : Tone::Muted, palette()));
    painter.drawText(rect().adjusted(0, 0, 0, -2), Qt::AlignCenter | Qt::TextShowMnemonic, text());
}

TabbedStack::TabbedStack()
    : m_row(new QHBoxLayout)
{
    m_row->setSpacing(2);
}

QAction* TabbedStack::addPage(QWidget* page, const char* name, const QString& title, const QList<QKeySequence>& keys)
{
    auto* tab = m_tabs.addAction(makeAction(this, name, title, keys));
    tab->setCheckable(true);
    tab->setChecked(addWidget(page) == 0);
    m_row->addWidget(new Tab(tab));
    connect(tab, &QAction::toggled, this, [this, page](bool isChosen) {
        if (!isChosen)
            return;
        setCurrentWidget(page);
        page->setFocus();
    });
    return tab;
}

} // namespace leash::ui
