#include "ui/graphs/HoverCard.h"

#include "core/base/Text.h"
#include "ui/graphs/SensorPlot.h"

#include <QVBoxLayout>

namespace leash::ui {
namespace {

/// With three figures, which formatDuration does not always give.
QString fineText(Duration time)
{
    return time >= 1ms && time < 99950us ? QString("%1 ms").arg(toMilliseconds(time), 0, 'f', time < 9995us ? 2 : 1)
                                         : qtText(formatDuration(time));
}

QString rangeText(const LaunchPiece& piece)
{
    const auto count = [](std::uint64_t number) { return qtText(formatCount(number)); };
    if (piece.launches > 1)
        return HoverCard::tr("a batch of %1 launches").arg(count(piece.launches));
    const auto groups = qtText(formatCount(piece.groups, "work-group", "work-groups"));
    if (piece.groups == piece.launchGroups)
        return piece.groups == 0 ? QString() : HoverCard::tr("%1, the whole range").arg(groups);
    return HoverCard::tr("%1, up to no. %2 of %3")
        .arg(groups, count(piece.firstGroup + piece.groups), count(piece.launchGroups));
}

} // namespace

HoverCard::HoverCard(const TimeAxis& axis, QWidget* parent)
    : m_axis(axis)
    , m_moment(new Label({}, Tone::Muted))
    , m_job(new Label)
    , m_details(new Label)
{
    setParent(parent);
    setAttribute(Qt::WA_TransparentForMouseEvents);
    setFont(scaledFont(0.92));
    m_job->setFont(scaledFont(0.92, QFont::DemiBold));
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(9, 6, 9, 6);
    column->setSpacing(2);
    for (auto* label : {m_moment, m_job, m_details})
        column->addWidget(label);
    hide();
}

QStringList HoverCard::describe(const DispatchRecord& record) const
{
    const auto kernel = qtText(record.piece.kernel.str());
    const auto precision = record.span.length() / 20;
    QStringList lines{kernel.isEmpty() ? kernel : tr("kernel %1").arg(kernel), rangeText(record.piece),
                      tr("waited %1, ran %2").arg(fineText(record.waited), fineText(record.span.length())),
                      tr("from %1 to %2")
                          .arg(m_axis.textOf(record.span.start, precision), m_axis.textOf(record.span.end, precision))};
    lines.removeAll(QString());
    return lines;
}

void HoverCard::display(const Frame& frame, const Subject& subject, const std::optional<JobPhase>& phase, QPoint beside)
{
    const auto time = m_axis.cursor().value();
    QStringList figures;
    if (const auto share = frame.shareAt(time))
        figures << tr("Ours %1 %").arg(qRound(100 * *share));
    for (const auto gauge : {Gauge::Busy, Gauge::CapPercent}) {
        if (const auto value = subject.timeline->series(gauge).at(time))
            figures << nameOf(gauge, subject.isCpu) + ' ' + gaugeText(gauge, value);
    }
    m_moment->setText(m_axis.textOf(time, 5 * frame.pixel) + '\n' + figures.join(", "));

    const auto& record = m_axis.markedDispatch();
    if (phase) {

        m_details->setText(tr("%1 for %2").arg(qtText(nameOf(phase->phase)), fineText(phase->span.length())));
    } else if (record) {
        m_details->setText(describe(*record).join('\n'));
    }
    if (phase || record) {
        const auto job = phase ? phase->job : record->job;
        m_job->setText(tr("Job %1: %2").arg(QString::number(numberOf(job)), subject.nameOf(job).left(60)));
    }
    m_job->setVisible(phase || record);
    m_details->setVisible(phase || record);

    constexpr int gap = 14;
    adjustSize();
    const auto room = parentWidget()->size() - size();
    move(beside.x() - gap >= width() ? beside.x() - gap - width() : std::min(beside.x() + gap, room.width()),
         std::max(std::min(beside.y() - gap - height(), room.height()), 0));
    raise();
    show();
}

} // namespace leash::ui
