#include "ui/graphs/SensorPanel.h"

#include "core/base/Text.h"

#include <QActionGroup>
#include <QGridLayout>
#include <QMenu>

namespace leash::ui {

SensorPanel::SensorPanel(TimeAxis& axis)
    : m_axis(axis)
    , m_when(new Label({}, Tone::Muted))
{
    auto* enlarge = new QToolButton;
    enlarge->setText(tr("Enlarge"));
    enlarge->setAutoRaise(true);
    enlarge->setPopupMode(QToolButton::InstantPopup);
    enlarge->setMenu(new QMenu(enlarge));
    auto* choices = new QActionGroup(this);
    choices->setExclusionPolicy(QActionGroup::ExclusionPolicy::ExclusiveOptional);

    m_when->setFont(scaledFont(0.88));
    m_when->setFixedSize(m_when->fontMetrics().size(0, tr("at the cursor")) + QSize(4, 0));
    auto* header = new QHBoxLayout;
    header->setSpacing(8);
    header->addWidget(Label::heading(tr("Sensors")));
    header->addWidget(m_when);
    header->addStretch();
    header->addWidget(enlarge);

    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setVerticalSpacing(1);
    grid->setColumnStretch(1, 1);
    grid->addLayout(header, 0, 0, 1, 3);
    for (const auto gauge : {Gauge::Memory, Gauge::Power, Gauge::CoreClock, Gauge::Temperature, Gauge::Fan}) {
        const auto name = nameOf(gauge, false);
        const Row row{gauge, new Label(name, Tone::Muted), Label::heading(noValue()),
                      new SensorPlot(axis, gauge, SensorPlot::Size::Sparkline),
                      choices->addAction(enlarge->menu()->addAction(name))};
        row.value->setObjectName("sensor" + name);
        row.value->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
        row.value->setFixedSize(row.value->fontMetrics().size(0, "8888 MHz") + QSize(2, 0));
        row.enlarge->setObjectName("enlarge" + name);
        row.enlarge->setCheckable(true);
        connect(row.enlarge, &QAction::triggered, this,
                [this, gauge](bool isOn) { emit enlarged(isOn ? std::optional(gauge) : std::nullopt); });
        m_rows.push_back(row);
        const auto place = static_cast<int>(m_rows.size());
        grid->addWidget(row.name, place, 0);
        grid->addWidget(row.line, place, 1);
        grid->addWidget(row.value, place, 2);
        grid->setRowStretch(place, 1);
    }
}

void SensorPanel::display(const std::shared_ptr<const Frame>& frame, const Subject& subject)
{
    auto* grid = static_cast<QGridLayout*>(layout());
    int place = 0;
    int shown = 0;
    for (const auto& row : m_rows) {
        const bool hasSensor = !subject.timeline->series(row.gauge).isEmpty();
        if (row.enlarge->isVisible() != hasSensor) {
            row.enlarge->setVisible(hasSensor);
            for (auto* part : QWidgetList{row.name, row.line, row.value})
                part->setVisible(hasSensor);
            grid->setRowStretch(place + 1, hasSensor ? 1 : 0);
        }
        ++place;
        if (!hasSensor)
            continue;
        ++shown;
        row.name->setText(nameOf(row.gauge, subject.isCpu));
        row.enlarge->setText(row.name->text());
        row.line->display(frame, subject);
    }
    setVisible(shown > 0);
    setMaximumHeight(fontMetrics().height() * (2 + 3 * shown));
    if (const auto total = subject.reading ? subject.reading->memoryTotalBytes() : std::nullopt)
        m_rows.front().value->setToolTip(tr("of %1").arg(qtText(formatBytes(*total))));
    displayValues(subject);
}

void SensorPanel::displayValues(const Subject& subject)
{
    const auto cursor = m_axis.cursor();
    const bool isNow = m_axis.isLive() && !m_axis.selection() && subject.reading;
    m_when->setText(cursor ? tr("at the cursor") : isNow ? tr("now") : tr("mean"));
    for (const auto& row : m_rows) {
        const auto& series = subject.timeline->series(row.gauge);
        const auto value = cursor ? series.at(*cursor)
            : isNow               ? valueOf(*subject.reading, row.gauge)
                                  : series.mean(m_axis.selection().value_or(m_axis.view()));
        row.value->setText(gaugeText(row.gauge, value));
        row.value->setTone(value ? Tone::Text : Tone::Muted);
    }
}

} // namespace leash::ui
