#include "ui/jobs/OutputView.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

constexpr qint64 outputTail = 16 << 10;

} // namespace

OutputView::OutputView(const char* name)
{
    setObjectName(name);
    setAccessibleName(tr("Output"));
    setReadOnly(true);
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    setFrameShape(QFrame::NoFrame);
    viewport()->setAutoFillBackground(false);
    setPlaceholderText(tr("What the kernel or the program prints appears here."));
    setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    setLineWrapMode(QPlainTextEdit::NoWrap);
}

void OutputView::display(const fs::path& output)
{
    QFile file(output);
    const auto size = !output.empty() && file.open(QIODevice::ReadOnly) ? file.size() : 0;
    if (std::exchange(m_shown, {output, size}) == std::pair(output, size))
        return;
    auto tail = size > 0 && file.seek(std::max<qint64>(size - outputTail, 0)) ? file.read(outputTail) : QByteArray();
    if (size > outputTail)
        tail = "…\n" + tail.mid(tail.left(tail.size() - 1).indexOf('\n') + 1);

    // It follows the end, unless the user has scrolled away from there.
    auto* bar = verticalScrollBar();
    const int position = bar->value();
    const bool wasAtEnd = position == bar->maximum();
    setPlainText(QString::fromUtf8(tail));
    bar->setValue(wasAtEnd ? bar->maximum() : position);
}

} // namespace leash::ui
