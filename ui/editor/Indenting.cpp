#include "ui/editor/Indenting.h"

#include <QRegularExpression>

namespace leash::ui {
namespace {

/// Reads upwards from a line. It needs no parser, which half-typed code would defeat.
class LinesAbove {
public:
    explicit LinesAbove(const std::function<QString(int)>& textOfLine)
        : m_textOfLine(textOfLine)
    {
    }

    /// Without comments, literals and directives.
    QString code(int line) const
    {
        static const QRegularExpression other(
            R"re("(\\.|[^"\\])*"|'(\\.|[^'\\])*'|//.*|/\*.*?(\*/|$)|^\s*(#|\*(\s|/|$)).*)re");
        return m_textOfLine(line).trimmed().remove(other).trimmed();
    }

    /// The nearest with code, or -1.
    int before(int line) const
    {
        do
            --line;
        while (line >= 0 && code(line).isEmpty());
        return line;
    }

    /// The line that opens the brackets which this one closes, with `extra` more taken to follow it.
    int opener(int line, QChar open, QChar close, qsizetype extra = 0) const
    {
        for (auto unopened = extra; line > 0; --line) {
            const auto text = code(line);
            for (auto c = text.rbegin(); c != text.rend(); ++c)
                unopened = std::max<qsizetype>(unopened + (*c == close) - (*c == open), 0);
            if (unopened == 0)
                break;
        }
        return std::max(line, 0);
    }

    /// Whether it ends a `for (…)`, `if (…)`, `while (…)`, `else` or `do` whose body is still to come.
    bool awaitsBody(int line) const
    {
        static const QRegularExpression header(R"(^(\}\s*)?(else\s+)?(for|if|while|switch)\b)");
        static const QRegularExpression word(R"(\b(else|do)$)");
        const auto text = code(line);
        return text.contains(word) || (text.endsWith(')') && code(opener(line, '(', ')')).contains(header));
    }

    /// The first line of the statement that ends on this one, with all the headers whose body it is.
    int start(int line) const
    {
        static const QRegularExpression finished("[;{}:]$");
        for (;;) {
            line = opener(opener(line, '{', '}'), '(', ')');
            const int above = before(line);
            if (above < 0 || code(above).contains(finished))
                return line;
            line = above;
        }
    }

private:
    const std::function<QString(int)>& m_textOfLine;
};

} // namespace

std::optional<Indent> indentOf(int line, const std::function<QString(int)>& textOfLine)
{
    const LinesAbove lines(textOfLine);
    const int above = lines.before(line);
    if (above < 0)
        return std::nullopt;
    const auto own = lines.code(line);
    const auto last = lines.code(above);
    const int head = lines.opener(above, '(', ')');
    if (own.startsWith('}'))
        return Indent{lines.opener(lines.opener(above, '{', '}', 1), '(', ')')};
    if (last.endsWith('{') || last.endsWith(':'))
        return Indent{head, 1};
    if (lines.awaitsBody(above))
        return Indent{head, own.startsWith('{') ? 0 : 1};
    if (last.endsWith(';') || last.endsWith('}'))
        return Indent{lines.start(above)};
    return Indent{last.endsWith(')') ? head : above};
}

} // namespace leash::ui
