#include "ui/graphs/StatisticsPanel.h"

#include "core/base/Text.h"
#include "ui/graphs/HistogramPlot.h"

#include <QGridLayout>

namespace leash::ui {

StatisticsPanel::StatisticsPanel(const TimeAxis& axis)
    : m_axis(axis)
    , m_grid(new QGridLayout)
    , m_heading(Label::heading({}))
    , m_run(addFigure("runTime", tr("Run"), tr("Time that dispatches spent on the device, summed over jobs")))
    , m_share(
          addFigure("meanShare", tr("Share"), tr("The part of this time in which our dispatches were on the device")))
    , m_wait(addFigure("waitTime", tr("Wait"), tr("Time that jobs spent waiting for the cap or the device")))
    , m_count(addFigure("dispatchCount", tr("Count"), tr("Dispatches that ended in this time")))
    , m_build(addFigure("buildTime", tr("Build"), tr("Time that jobs spent compiling")))
    , m_longest(addFigure("longestDispatch", tr("Max"), tr("The longest dispatch")))
    , m_histogram(new HistogramPlot)
{
    m_heading->setObjectName("statistics");
    m_heading->setFixedSize(m_heading->fontMetrics().size(0, tr("Selected: 88 min 88 s")) + QSize(8, 0));
    m_count->setFixedWidth(m_count->fontMetrics().horizontalAdvance("8,888,888") + 2);
    m_grid->setVerticalSpacing(1);
    m_grid->setHorizontalSpacing(5);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(3);
    column->addWidget(m_heading);
    column->addLayout(m_grid);
    column->addWidget(m_histogram, 1);
}

Label* StatisticsPanel::addFigure(const char* name, const QString& text, const QString& meaning)
{
    auto* value = new Label(noValue());
    value->setObjectName(name);
    value->setAccessibleName(meaning);
    // A fixed size spares the window a new layout for every new number.
    value->setFixedSize(value->fontMetrics().size(0, "888 ms") + QSize(6, 0));
    for (auto* label : {new Label(text, Tone::Muted), value}) {
        label->setToolTip(meaning);
        m_grid->addWidget(label, m_grid->count() / 4, m_grid->count() % 4, Qt::AlignLeft);
    }
    return value;
}

void StatisticsPanel::display(const Timeline& timeline)
{
    auto activity = timeline.activity(m_axis.selection().value_or(m_axis.view()));
    Duration building{};
    for (const auto& phase : timeline.phases(activity.span))
        building += phase.phase == Phase::Building ? phase.span.length() : 0ns;

    m_heading->setText(
        (m_axis.selection() ? tr("Selected: %1") : tr("In view: %1")).arg(briefText(activity.span.length())));
    m_heading->setTone(m_axis.selection() ? Tone::Accent : Tone::Text);
    m_run->setText(briefText(activity.total().ran));
    m_wait->setText(briefText(activity.total().waited));
    m_build->setText(briefText(building));
    m_share->setText(QString("%1 %").arg(100 * activity.share(), 0, 'f', 1));
    const auto count = activity.latencies.count();
    m_count->setText(count < 10'000'000 ? qtText(formatCount(count)) : tr("%1 M").arg(count / 1'000'000));
    m_longest->setText(activity.longest ? briefText(activity.longest->span.length()) : noValue());
    m_histogram->display(std::move(activity.latencies));
}

} // namespace leash::ui
