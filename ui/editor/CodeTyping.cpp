#include "ui/editor/CodeTyping.h"

#include "ui/editor/Indenting.h"
#include "ui/editor/OpenClLexer.h"

#include <Qsci/qsciscintilla.h>
#include <QtWidgets>

namespace leash::ui::codeTyping {
namespace {

constexpr qsizetype mostOffered = 100;

QPoint caretOf(const QsciScintilla& view)
{
    QPoint caret;
    view.getCursorPosition(&caret.ry(), &caret.rx());
    return caret;
}

QString textBeforeCaret(const QsciScintilla& view)
{
    const auto caret = caretOf(view);
    return view.text(caret.y()).left(caret.x());
}

QString wordBeforeCaret(const QsciScintilla& view)
{
    const auto text = textBeforeCaret(view);
    const auto start =
        std::find_if(text.rbegin(), text.rend(), [](QChar c) { return !c.isLetterOrNumber() && c != '_'; });
    return text.right(start - text.rbegin());
}

QStringList builtInsStartingWith(const QString& prefix)
{
    QStringList words;
    std::ranges::copy_if(OpenClLexer::builtIns(), std::back_inserter(words),
                         [&](const QString& word) { return word.startsWith(prefix); });
    return words;
}

bool isOnAScreen(const QsciScintilla& view, long position)
{
    const QPoint point(static_cast<int>(view.SendScintilla(QsciScintilla::SCI_POINTXFROMPOSITION, 0UL, position)),
                       static_cast<int>(view.SendScintilla(QsciScintilla::SCI_POINTYFROMPOSITION, 0UL, position)));
    return QGuiApplication::screenAt(view.viewport()->mapToGlobal(point)) != nullptr;
}

void offer(QsciScintilla& view, const QString& prefix, QStringList words)
{
    // QScintilla crashes if the word is where the window overhangs the screen.
    view.SendScintilla(QsciScintilla::SCI_SCROLLCARET);
    const auto caret = view.SendScintilla(QsciScintilla::SCI_GETCURRENTPOS);
    if (!isOnAScreen(view, caret) || !isOnAScreen(view, caret - prefix.toUtf8().size()))
        return;
    words.removeDuplicates();
    words.sort();
    view.SendScintilla(QsciScintilla::SCI_AUTOCSETSEPARATOR, ' ');
    view.SendScintilla(QsciScintilla::SCI_AUTOCSETMAXHEIGHT, 8);
    view.SendScintilla(QsciScintilla::SCI_AUTOCSHOW, static_cast<std::uintptr_t>(prefix.toUtf8().size()),
                       words.mid(0, mostOffered).join(' ').toUtf8().constData());
}

bool isInCode(const QsciScintilla& view)
{
    using Style = QsciLexerCPP;
    constexpr std::array prose{Style::Comment,        Style::CommentLine,        Style::CommentDoc,
                               Style::CommentLineDoc, Style::DoubleQuotedString, Style::UnclosedString,
                               Style::PreProcessor};
    const auto caret = view.SendScintilla(QsciScintilla::SCI_GETCURRENTPOS);
    const auto styled = view.SendScintilla(QsciScintilla::SCI_GETENDSTYLED);
    const auto line = view.SendScintilla(QsciScintilla::SCI_LINEFROMPOSITION, std::min(styled, caret));
    view.SendScintilla(QsciScintilla::SCI_COLOURISE, view.SendScintilla(QsciScintilla::SCI_POSITIONFROMLINE, line),
                       caret);
    return std::ranges::count(prose, view.SendScintilla(QsciScintilla::SCI_GETSTYLEAT, caret - 1)) == 0;
}

/// Not for a word that is whole already, or Enter after `else` would only close the list.
void offerBuiltIns(QsciScintilla& view)
{
    constexpr qsizetype shortestPrefix = 3;
    const auto prefix = wordBeforeCaret(view);
    const auto words = prefix.size() < shortestPrefix ? QStringList() : builtInsStartingWith(prefix);
    if (words.contains(prefix))
        view.cancelList();
    else if (!words.empty() && !view.isListActive() && isInCode(view))
        offer(view, prefix, words);
}

void indentLine(QsciScintilla& view, int line)
{
    if (const auto indent = indentOf(line, [&](int each) { return view.text(each); }))
        view.setIndentation(line, view.indentation(indent->like) + indent->steps * view.tabWidth());
}

void noteCharacter(QsciScintilla& view, int character)
{
    const int line = caretOf(view).y();
    if (character == '\n') {
        view.setIndentation(line, view.indentation(line - 1));
        if (isInCode(view) || view.text(line - 1).contains("//") || view.text(line - 1).trimmed().startsWith('#'))
            indentLine(view, line);
        view.SendScintilla(QsciScintilla::SCI_GOTOPOS,
                           view.SendScintilla(QsciScintilla::SCI_GETLINEINDENTPOSITION, line));
    } else if (character == '{' || character == '}') {
        if (textBeforeCaret(view).trimmed().size() == 1 && isInCode(view))
            indentLine(view, line);
    } else {
        offerBuiltIns(view);
    }
}

} // namespace

void assist(QsciScintilla& view)
{
    view.setAutoIndent(false);
    QObject::connect(&view, &QsciScintillaBase::SCN_CHARADDED, &view, [&view](int c) { noteCharacter(view, c); });
}

void complete(QsciScintilla& view)
{
    const auto prefix = wordBeforeCaret(view);
    auto words = dynamic_cast<OpenClLexer*>(view.lexer()) ? builtInsStartingWith(prefix) : QStringList();
    const QRegularExpression longer(R"(\b(?!\d))" + QRegularExpression::escape(prefix) + R"(\w+)");
    for (auto matches = longer.globalMatch(view.text()); matches.hasNext() && words.size() < mostOffered;) {
        if (const auto word = matches.next().captured(); !words.contains(word))
            words.append(word);
    }
    if (!words.empty())
        offer(view, prefix, words);
}

void toggleComments(QsciScintilla& view, const char* mark)
{
    const auto lineOf = [&](long position) {
        return static_cast<int>(view.SendScintilla(QsciScintilla::SCI_LINEFROMPOSITION, position));
    };
    const auto start = view.SendScintilla(QsciScintilla::SCI_GETSELECTIONSTART);
    // A selection that ends at the start of a line has none of that line.
    const auto end = std::max(start, view.SendScintilla(QsciScintilla::SCI_GETSELECTIONEND) - 1);
    QStringList lines;
    qsizetype column = std::numeric_limits<int>::max();
    bool areComments = true;
    for (int line = lineOf(start); line <= lineOf(end); ++line) {
        const auto& text = lines.emplace_back(view.text(line));
        if (const auto code = text.trimmed(); !code.isEmpty()) {
            column = std::min(column, text.indexOf(code));
            areComments &= code.startsWith(mark);
        }
    }
    const long from = view.SendScintilla(QsciScintilla::SCI_POSITIONFROMLINE, lineOf(start));
    const long to = from + lines.join("").toUtf8().size();
    const auto spaced = QString(mark) + ' ';
    for (auto& text : lines) {
        const auto at = text.indexOf(mark);
        if (!areComments && !text.trimmed().isEmpty())
            text.insert(column, spaced);
        else if (areComments && at >= 0)
            text.remove(at, spaced.size() - (text.mid(at).startsWith(spaced) ? 0 : 1));
    }

    // In one change, since QScintilla goes through the whole text at each.
    const bool hadSelection = view.hasSelectedText();
    const auto toggled = lines.join("").toUtf8();
    const long newTo = from + toggled.size();
    view.SendScintilla(QsciScintilla::SCI_SETTARGETRANGE, from, to);
    view.SendScintilla(QsciScintilla::SCI_REPLACETARGET, UINTPTR_MAX, toggled.constData());
    const long caret = std::max(start + newTo - to, from);
    view.SendScintilla(QsciScintilla::SCI_SETSEL, hadSelection ? from : caret, hadSelection ? newTo : caret);
}

} // namespace leash::ui::codeTyping
