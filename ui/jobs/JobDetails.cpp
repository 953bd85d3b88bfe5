#include "ui/jobs/JobDetails.h"

#include "ui/base/Widgets.h"
#include "ui/jobs/JobModel.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

constexpr qint64 outputTail = 16 << 10;

/// Sets the first line apart, without the text ever being markup.
class HeadlineHighlighter : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
    void highlightBlock(const QString& text) override
    {
        if (currentBlock().blockNumber() == 0)
            setFormat(0, static_cast<int>(text.size()), scaledFont(1, QFont::DemiBold));
    }
};

QStringList linesOf(const Report& report)
{
    QStringList lines;
    if (report.message)
        lines.append(qtText(*report.message));
    for (const auto& line : summaryOf(report))
        lines.append(qtText(line));
    return lines;
}

QStringList liveLinesOf(const JobView& job)
{
    const auto& status = job.status;
    QStringList lines;
    if (job.stage == Stage::Queued)
        lines.append(job.isPaused ? JobDetails::tr("held in the queue until it is resumed")
                                  : JobDetails::tr("waiting for its turn"));
    if (status.device)
        lines.append(JobDetails::tr("on %1").arg(qtText(status.deviceName.str())));
    if (status.protection)
        lines.append(qtText(fmt::format("{}: {}, in slices of {}", status.kernel.str(), nameOf(*status.protection),
                                        formatDuration(status.slice))));
    for (const auto& reason : reasonsOf(job))
        lines.append("⚠ " + reason);
    if (!job.cap.isOff())
        lines.append(JobDetails::tr("under its own cap of %1").arg(qtText(job.cap.text())));
    return lines;
}

} // namespace

JobDetails::JobDetails()
    : m_summary(addPage("details", tr("Details")))
    , m_output(addPage("output", tr("Output")))
{
    setDocumentMode(true);
    tabBar()->setDrawBase(false);
    new HeadlineHighlighter(m_summary->document());
    m_summary->setPlaceholderText(tr("Select a job to see how it is doing."));
    m_output->setPlaceholderText(tr("What the kernel or the program prints appears here."));
    m_output->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    m_output->setLineWrapMode(QPlainTextEdit::NoWrap);
}

QPlainTextEdit* JobDetails::addPage(const char* name, const QString& title)
{
    auto* page = new QPlainTextEdit;
    page->setObjectName(name);
    page->setAccessibleName(title);
    page->setReadOnly(true);
    page->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    page->setFrameShape(QFrame::NoFrame);
    page->viewport()->setAutoFillBackground(false);
    addTab(page, title);
    return page;
}

void JobDetails::display(const JobView& job, const fs::path& output)
{
    const auto headline = qtText(fmt::format("{}: {}", job.record.request.name(), job.activity()));
    const auto text =
        (QStringList{headline} + (job.record.report ? linesOf(*job.record.report) : liveLinesOf(job))).join('\n');
    // Setting the same text would lose the user's selection.
    if (text != m_summary->toPlainText())
        m_summary->setPlainText(text);
    if (currentWidget() == m_output)
        displayOutput(output);
}

void JobDetails::displayNothing()
{
    m_outputShown = {};
    for (auto* page : {m_summary, m_output}) {
        if (!page->document()->isEmpty())
            page->clear();
    }
}

void JobDetails::displayOutput(const fs::path& output)
{
    QFile file(output);
    const auto size = file.open(QIODevice::ReadOnly) ? file.size() : 0;
    if (std::exchange(m_outputShown, {output, size}) == std::pair(output, size))
        return;
    auto tail = size > 0 && file.seek(std::max<qint64>(size - outputTail, 0)) ? file.read(outputTail) : QByteArray();
    if (size > outputTail)
        tail = "…\n" + tail.mid(tail.left(tail.size() - 1).indexOf('\n') + 1);

    // It follows the end, unless the user has scrolled away from there.
    auto* bar = m_output->verticalScrollBar();
    const int position = bar->value();
    const bool wasAtEnd = position == bar->maximum();
    m_output->setPlainText(QString::fromUtf8(tail));
    bar->setValue(wasAtEnd ? bar->maximum() : position);
}

} // namespace leash::ui
