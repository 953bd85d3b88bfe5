#include "ui/help/ManualPage.h"

#include "ui/base/Theme.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

/// As GitHub makes them, which is what the pages' links go by.
QString anchorOf(const QString& heading)
{
    return heading.toLower().remove(QRegularExpression("[^\\w -]")).replace(' ', '-');
}

} // namespace

ManualPage::ManualPage()
{
    setObjectName("manualPage");
    setOpenExternalLinks(true);
    setFrameShape(QFrame::NoFrame);
    // Were it to come and go, each page would be laid out twice.
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    document()->setDocumentMargin(16);
    connect(this, &QTextBrowser::sourceChanged, this, [this](const QUrl& url) {
        if (!document()->isLayoutEnabled()) {
            polishPage();
            document()->setLayoutEnabled(true);
        }
        // The page is otherwise laid out bit by bit, and cannot yet be scrolled that far.
        if (url.hasFragment() && !document()->size().isEmpty())
            scrollToAnchor(url.fragment());
    });
}

QUrl ManualPage::urlOf(const QString& link)
{
    return QUrl("qrc:/manual/docs/").resolved(QUrl(link));
}

QString ManualPage::markdownOf(const QUrl& url)
{
    QFile file(':' + url.path());
    if (!file.open(QIODevice::ReadOnly))
        return tr("This page is in the project's source, and not in the manual.");
    // Its pictures are of the window, which the reader has at hand.
    return QString::fromUtf8(file.readAll())
        .remove(QRegularExpression("^!\\[.*$", QRegularExpression::MultilineOption));
}

QVariant ManualPage::loadResource(int type, const QUrl& name)
{
    if (type == QTextDocument::ImageResource)
        return {};
    // Until the page has been polished.
    document()->setLayoutEnabled(false);
    return markdownOf(name);
}

void ManualPage::polishPage()
{
    QTextCursor cursor(document());
    cursor.beginEditBlock();
    for (auto* frame : document()->rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) {
            auto format = table->format();
            format.setBorderCollapse(true);
            format.setBorder(1);
            format.setBorderBrush(tintOf(colorOf(Tone::Text, palette()), 0.25, palette()));
            format.setCellPadding(5);
            format.setCellSpacing(0);
            format.setTopMargin(6);
            format.setBottomMargin(6);
            table->setFormat(format);
        }
    }
    for (auto block = document()->begin(); block.isValid(); block = block.next()) {
        auto format = block.blockFormat();
        if (format.headingLevel() > 0) {
            format.setTopMargin(block.blockNumber() == 0 ? 0 : 20);
            format.setBottomMargin(8);
            QTextCharFormat anchor;
            anchor.setAnchor(true);
            anchor.setAnchorNames({anchorOf(block.text())});
            cursor.setPosition(block.position());
            cursor.movePosition(QTextCursor::NextCharacter, QTextCursor::KeepAnchor);
            cursor.mergeCharFormat(anchor);
        } else if (format.hasProperty(QTextFormat::BlockCodeLanguage)
                   || format.hasProperty(QTextFormat::BlockCodeFence)) {
            format.setBackground(colorOf(Tone::Grid, palette()));
            format.setNonBreakableLines(false);
        } else {
            continue;
        }
        cursor.setPosition(block.position());
        cursor.setBlockFormat(format);
    }
    cursor.endEditBlock();
}

} // namespace leash::ui
