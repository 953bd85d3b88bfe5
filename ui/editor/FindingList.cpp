#include "ui/editor/FindingList.h"

#include "ui/base/Widgets.h"

#include <QtWidgets>

namespace leash::ui {

FindingList::FindingList()
{
    setObjectName("findings");
    setAccessibleName(tr("Findings"));
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setUniformItemSizes(true);
    viewport()->setAutoFillBackground(false);
    hide();
    for (const auto signal : {&QListWidget::itemClicked, &QListWidget::itemActivated})
        connect(this, signal, this, [this](auto* item) { emit chosen(m_findings.at(row(item)).remark.where); });
}

void FindingList::display(std::vector<Finding> findings)
{
    m_findings = std::move(findings);
    std::ranges::stable_partition(m_findings, &Finding::isError);
    fill();
}

void FindingList::fill()
{
    constexpr int rowsShown = 3;
    clear();
    for (const auto& [id, isError, remark, kernel] : m_findings) {
        const auto text = qtText(remark.where.line > 0 ? remark.full() : remark.text).simplified();
        auto* item = new QListWidgetItem((isError ? "✕  " : "⚠  ") + text, this);
        item->setForeground(colorOf(isError ? Tone::Bad : Tone::Limit, palette()));
        item->setToolTip(plainToolTip(id.empty() ? text : QString("%1 [%2]").arg(text, qtText(id))));
    }
    setFixedHeight(std::min(count(), rowsShown) * std::max(sizeHintForRow(0), 0) + 2);
    setVisible(count() > 0);
}

void FindingList::chooseNext()
{
    if (count() == 0)
        return;
    setCurrentRow((currentRow() + 1) % count());
    emit chosen(m_findings.at(currentRow()).remark.where);
}

void FindingList::changeEvent(QEvent* event)
{
    QListWidget::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        fill();
}

} // namespace leash::ui
