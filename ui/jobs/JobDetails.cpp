#include "ui/jobs/JobDetails.h"

#include "ui/base/Widgets.h"
#include "ui/jobs/JobModel.h"
#include "ui/jobs/OutputView.h"

#include <QtWidgets>

namespace leash::ui {
namespace {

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
                                  : JobDetails::tr("waiting for its turn; Run now starts it beside the others"));
    if (job.isIdle)
        lines.append(JobDetails::tr("It is not using a device, so the queue does not wait for it."));
    if (!job.isLeashed) {
        lines.append(JobDetails::tr("It has sent no launch through GPU Leash, so no cap or pause holds it back."));
        if (job.isPaused)
            lines.append(JobDetails::tr("If it sends one, that will wait until it is resumed."));
        return lines;
    }
    if (status.device)
        lines.append(JobDetails::tr("on %1").arg(qtText(status.deviceName.str())));
    if (status.protection)
        lines.append(qtText(fmt::format("{}: {}, in slices of {}", status.kernel.str(), nameOf(*status.protection),
                                        formatDuration(status.slice))));
    for (const auto& reason : reasonsOf(job))
        lines.append("⚠ " + reason);
    if (!job.cap.isOff())
        lines.append(JobDetails::tr("under its own cap of %1").arg(qtText(job.cap.text())));
    if (const auto& outer = job.record.outerJobs; !outer.empty())
        lines.append(JobDetails::tr("inside job %1, whose cap and pauses hold it too").arg(numberOf(outer.back().id)));
    return lines;
}

} // namespace

JobDetails::JobDetails()
    : m_summary(new QPlainTextEdit)
    , m_output(new OutputView("output"))
{
    setDocumentMode(true);
    tabBar()->setDrawBase(false);
    new HeadlineHighlighter(m_summary->document());
    m_summary->setObjectName("details");
    m_summary->setAccessibleName(tr("Details"));
    m_summary->setReadOnly(true);
    m_summary->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    m_summary->setFrameShape(QFrame::NoFrame);
    m_summary->viewport()->setAutoFillBackground(false);
    m_summary->setPlaceholderText(tr("Select a job to see how it is doing."));
    addTab(m_summary, tr("Details"));
    addTab(m_output, tr("Output"));
}

void JobDetails::display(const JobView& job, const fs::path& output)
{
    const auto headline = qtText(fmt::format("{}: {}", job.record.request.name(), job.activityText()));
    const auto text =
        (QStringList{headline} + (job.record.report ? linesOf(*job.record.report) : liveLinesOf(job))).join('\n');
    // Setting the same text would lose the user's selection.
    if (text != m_summary->toPlainText())
        m_summary->setPlainText(text);
    if (currentWidget() == m_output)
        m_output->display(output);
}

void JobDetails::displayNothing()
{
    m_output->display({});
    if (!m_summary->document()->isEmpty())
        m_summary->clear();
}

} // namespace leash::ui
