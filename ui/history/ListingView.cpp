#include "ui/history/ListingView.h"

#include "ui/base/Widgets.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

constexpr int linesAtOnce = 100;

/// Laying out a longer one would be felt.
constexpr std::size_t longestLine = 2000;

class ListingHighlighter : public QSyntaxHighlighter {
public:
    ListingHighlighter(QPlainTextEdit& view, ListingView::Kind kind)
        : QSyntaxHighlighter(view.document())
        , m_view(view)
        , m_kind(kind)
    {
    }

protected:
    void highlightBlock(const QString& text) override
    {
        using Kind = ListingView::Kind;
        QTextCharFormat format;
        if (m_kind == Kind::Summary ? currentBlock().blockNumber() == 0 : text.startsWith("=== "))
            format.setFontWeight(QFont::DemiBold);
        else if (m_kind == Kind::Difference)
            format.setForeground(colorOf(text.startsWith('+')       ? Tone::Good
                                             : text.startsWith('-') ? Tone::Bad
                                                                    : Tone::Muted,
                                         m_view.palette()));
        setFormat(0, static_cast<int>(text.size()), format);
    }

private:
    const QPlainTextEdit& m_view;
    ListingView::Kind m_kind;
};

} // namespace

ListingView::ListingView(const char* name, const QString& title, Kind kind)
{
    new ListingHighlighter(*this, kind);
    setObjectName(name);
    setAccessibleName(title);
    setReadOnly(true);
    setUndoRedoEnabled(false);
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    setFrameShape(QFrame::NoFrame);
    viewport()->setAutoFillBackground(false);
    if (kind != Kind::Summary) {
        setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
        setLineWrapMode(NoWrap);
        setTabStopDistance(4 * fontMetrics().horizontalAdvance(' '));
    }
    m_fillMore.setSingleShot(true);
    connect(&m_fillMore, &QTimer::timeout, this, &ListingView::fillSome);
}

void ListingView::display(std::string text)
{
    if (text == m_text)
        return;
    m_text = std::move(text);
    m_filled = 0;
    clear();
    fillSome();
}

void ListingView::fillSome()
{
    if (!isVisible() || m_filled >= m_text.size())
        return;
    const bool isFirst = m_filled == 0;
    QString part;
    for (int count = 0; count < linesAtOnce && part.size() < 8000 && m_filled < m_text.size(); ++count) {
        auto line = std::string_view(m_text).substr(m_filled, m_text.find('\n', m_filled) - m_filled);
        part += m_filled == 0 ? "" : "\n";
        m_filled += line.size() + 1;
        line.remove_suffix(line.ends_with('\r') ? 1 : 0);
        part += qtText(line.substr(0, longestLine)) + (line.size() > longestLine ? "…" : "");
    }
    QTextCursor end(document());
    end.movePosition(QTextCursor::End);
    end.insertText(part);
    if (isFirst)
        moveCursor(QTextCursor::Start);
    m_fillMore.start();
}

void ListingView::showEvent(QShowEvent* event)
{
    QPlainTextEdit::showEvent(event);
    fillSome();
}

void ListingView::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange && !document()->isEmpty())
        display(std::exchange(m_text, {}));
    QPlainTextEdit::changeEvent(event);
}

} // namespace leash::ui
