#include "ui/editor/CodeView.h"

#include "ui/base/Widgets.h"
#include "ui/editor/CodeTyping.h"
#include "ui/editor/OpenClLexer.h"

#include <Qsci/qscicommandset.h>
#include <Qsci/qscilexerproperties.h>
#include <Qsci/qscistyle.h>
#include <QtWidgets>

namespace leash::ui {
namespace {

/// Each has a marker, an indicator and an annotation style, at these offsets from the first free ones.
constexpr std::array severityTones{Tone::Limit, Tone::Bad};
constexpr int firstIndicator = 8;
constexpr int firstAnnotationStyle = 200;

QFont codeFont()
{
    auto font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setStyleHint(QFont::Monospace);
    font.setPointSizeF(scaledFont(1.08).pointSizeF());
    return font;
}

/// Scintilla does not wrap annotations.
QString wrapped(const QString& text, int width)
{
    QString result;
    qsizetype lineStart = 0;
    for (const auto& word : text.simplified().split(' ')) {
        if (!result.isEmpty()) {
            const bool fits = result.size() - lineStart + 1 + word.size() <= width;
            result += fits ? ' ' : '\n';
            lineStart = fits ? lineStart : result.size();
        }
        result += word;
    }
    return result;
}

} // namespace

CodeView::CodeView(Language language)
    : m_language(language)
{
    setUtf8(true);
    setFrameShape(QFrame::NoFrame);
    if (language == Language::OpenCl)
        setLexer(new OpenClLexer(this));
    else
        setLexer(new QsciLexerProperties(this));
    // It would grey out branches that the device or the job's options turn on.
    SendScintilla(SCI_SETPROPERTY, "lexer.cpp.track.preprocessor", "0");
    setAutoIndent(true);
    setIndentationsUseTabs(false);
    setTabWidth(4);
    setBackspaceUnindents(true);
    setBraceMatching(SloppyBraceMatch);
    setCaretLineVisible(true);
    setCaretWidth(2);
    setScrollWidth(1);
    setScrollWidthTracking(true);
    setMarginLineNumbers(0, true);
    setMarginWidth(1, 14);
    setAnnotationDisplay(AnnotationIndented);
    for (int severity = 0; severity < std::ssize(severityTones); ++severity) {
        markerDefine(Circle, severity);
        indicatorDefine(SquiggleIndicator, firstIndicator + severity);
    }
    applyTheme();

    connect(new QShortcut(tr("Ctrl+Space"), this, nullptr, nullptr, Qt::WidgetShortcut), &QShortcut::activated, this,
            [this] { codeTyping::complete(*this); });
    if (language == Language::OpenCl)
        codeTyping::assist(*this);
    // These belong to the window's actions.
    for (const auto key : {Qt::Key_Slash, Qt::Key_Backslash, Qt::Key_Plus, Qt::Key_Minus}) {
        for (const auto modifiers :
             {Qt::KeyboardModifiers(Qt::ControlModifier), Qt::ControlModifier | Qt::ShiftModifier}) {
            if (auto* command = standardCommands()->boundTo(QKeyCombination(modifiers, key).toCombined()))
                command->setKey(0);
        }
    }
    connect(this, &QsciScintillaBase::SCN_ZOOM, this, [this] {
        fitMargin();
        drawMarks();
    });
    connect(this, &QsciScintilla::linesChanged, this, &CodeView::fitMargin);
}

void CodeView::applyTheme()
{
    const auto colors = QApplication::palette();
    const auto color = [&](Tone tone) { return colorOf(tone, colors); };
    auto* styles = lexer();
    styles->setDefaultFont(codeFont());
    styles->setDefaultPaper(color(Tone::Surface));
    styles->setDefaultColor(color(Tone::Text));
    styles->setFont(codeFont());
    styles->setPaper(color(Tone::Surface));
    styles->setColor(color(Tone::Text));
    styles->setEolFill(false);
    const auto paint = [&](const QColor& ink, std::initializer_list<int> kinds) {
        for (const int kind : kinds)
            styles->setColor(ink, kind);
    };
    if (m_language == Language::OpenCl) {
        using C = QsciLexerCPP;
        paint(color(Tone::Muted),
              {C::Comment, C::CommentLine, C::CommentDoc, C::CommentLineDoc, C::CommentDocKeyword,
               C::CommentDocKeywordError, C::PreProcessorComment});
        paint(shadeOf(275, colors), {C::Keyword});
        paint(shadeOf(180, colors), {C::KeywordSet2});
        paint(color(Tone::Accent), {C::GlobalClass});
        paint(color(Tone::Limit), {C::Number});
        paint(color(Tone::Good), {C::DoubleQuotedString, C::SingleQuotedString, C::UnclosedString});
        paint(shadeOf(325, colors), {C::PreProcessor});
    } else {
        paint(color(Tone::Muted), {QsciLexerProperties::Comment});
        paint(shadeOf(275, colors), {QsciLexerProperties::Section});
        paint(color(Tone::Accent), {QsciLexerProperties::Key});
    }

    setCaretForegroundColor(color(Tone::Text));
    setCaretLineBackgroundColor(tintOf(color(Tone::Text), 0.045, colors));
    setSelectionBackgroundColor(tintOf(color(Tone::Accent), 0.3, colors));
    resetSelectionForegroundColor();
    setMatchedBraceForegroundColor(color(Tone::Text));
    setMatchedBraceBackgroundColor(tintOf(color(Tone::Accent), 0.25, colors));
    setUnmatchedBraceForegroundColor(color(Tone::Bad));
    setUnmatchedBraceBackgroundColor(color(Tone::Surface));
    setMarginsFont(codeFont());
    setMarginsBackgroundColor(color(Tone::Surface));
    setMarginsForegroundColor(tintOf(color(Tone::Text), 0.45, colors));
    for (int severity = 0; severity < std::ssize(severityTones); ++severity) {
        const auto ink = color(severityTones.at(severity));
        setMarkerBackgroundColor(ink, severity);
        setMarkerForegroundColor(color(Tone::Surface), severity);
        setIndicatorForegroundColor(ink, firstIndicator + severity);
    }
    fitMargin();
    drawMarks();
}

void CodeView::fitMargin()
{
    setMarginWidth(0, QString::number(std::max(lines(), 10) * 10));
}

int CodeView::columnsInView() const
{
    return viewport()->width() / std::max(static_cast<int>(SendScintilla(SCI_TEXTWIDTH, STYLE_DEFAULT, "0")), 1);
}

void CodeView::toggleComments()
{
    if (!isReadOnly())
        codeTyping::toggleComments(*this, m_language == Language::OpenCl ? "//" : "#");
}

void CodeView::replaceText(const QString& replacement)
{
    int line = 0;
    int index = 0;
    getCursorPosition(&line, &index);
    const int top = firstVisibleLine();
    beginUndoAction();
    SendScintilla(SCI_SETTEXT, replacement.toUtf8().constData());
    endUndoAction();
    setEolMode(replacement.contains("\r\n") ? EolWindows : EolUnix);
    setCursorPosition(std::min(line, lines() - 1), 0);
    setFirstVisibleLine(top);
}

void CodeView::mark(std::vector<Finding> findings)
{
    m_findings = std::move(findings);
    drawMarks();
}

void CodeView::drawMarks()
{
    markerDeleteAll();
    clearAnnotations();
    for (int severity = 0; severity < std::ssize(severityTones); ++severity)
        clearIndicatorRange(0, 0, lines() - 1, lineLength(lines() - 1), firstIndicator + severity);

    std::map<int, std::pair<QStringList, bool>> byLine;
    for (const auto& finding : m_findings) {
        auto& [texts, hasError] = byLine[std::min(static_cast<int>(finding.remark.where.line), lines()) - 1];
        texts.append(qtText(finding.remark.text));
        hasError |= finding.isError;
    }
    m_markedWidth = columnsInView();
    for (auto& [line, marks] : byLine) {
        auto& [texts, hasError] = marks;
        const int severity = hasError ? 1 : 0;
        const auto code = text(line);
        const auto start = static_cast<int>(code.indexOf(code.trimmed()));
        markerAdd(line, severity);
        fillIndicatorRange(line, start, line, start + static_cast<int>(code.trimmed().size()),
                           firstIndicator + severity);
        for (auto& each : texts)
            each = wrapped(each, std::max(m_markedWidth - indentation(line) - 8, 30));
        const auto ink = colorOf(severityTones.at(severity), QApplication::palette());
        annotate(
            line, texts.join('\n'),
            QsciStyle(firstAnnotationStyle + severity, {}, ink, tintOf(ink, 0.1, QApplication::palette()), codeFont()));
    }
}

void CodeView::goToLine(unsigned line)
{
    const int index = std::clamp(static_cast<int>(line), 1, lines()) - 1;
    setCursorPosition(index, 0);
    SendScintilla(SCI_VCHOME);
    SendScintilla(SCI_VERTICALCENTRECARET);
    setFocus();
}

void CodeView::changeEvent(QEvent* event)
{
    QsciScintilla::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        applyTheme();
}

void CodeView::resizeEvent(QResizeEvent* event)
{
    QsciScintilla::resizeEvent(event);
    if (!m_findings.empty() && m_markedWidth != columnsInView())
        drawMarks();
}

void CodeView::dragEnterEvent(QDragEnterEvent* event)
{
    // A file is for the window to open.
    if (event->mimeData()->hasUrls())
        event->ignore();
    else
        QsciScintilla::dragEnterEvent(event);
}

} // namespace leash::ui
