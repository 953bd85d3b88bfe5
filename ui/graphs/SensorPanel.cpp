#include "ui/graphs/SensorPanel.h"

#include "core/base/Text.h"

namespace leash::ui {

class Sparkline : public Plot {
public:
    explicit Sparkline(const QString& name)
        : Plot(name)
    {
        axisRect()->setMargins({1, 2, 1, 3});
        for (auto* axis : {xAxis, yAxis}) {
            axis->setVisible(false);
            axis->grid()->setVisible(false);
        }
        addGraph()->setAdaptiveSampling(false);
        addDrawing(Depth::Overlay, [this](QCPPainter& painter) {
            if (graph()->data()->isEmpty())
                drawNotice(painter, tr("no reading"));
        });
    }

    void display(const Frame& frame, Gauge gauge)
    {
        const auto points = frame.trace(gauge);
        if (points.empty() && graph()->data()->isEmpty())
            return;
        graph()->data()->set(points, true);
        bool isFound = false;
        const auto range = graph()->getValueRange(isFound);
        // With some room, so that a wobble of a percent does not look like a swing.
        if (const double room = std::max(std::abs(range.upper) * 0.08, 1.0); isFound)
            yAxis->setRange(range.lower - room, range.upper + room);
        xAxis->setRange(-toSeconds(frame.length), 0);
        replot();
    }

protected:
    void recolor() override { graph()->setPen(QPen(color(Tone::Accent), 1.2)); }
};

QString readingText(const Reading& reading, Gauge gauge)
{
    const auto value = valueOf(reading, gauge);
    if (!value)
        return noValue();
    if (gauge == Gauge::Memory)
        return qtText(formatBytes(static_cast<std::uint64_t>(*value)));
    constexpr std::array<const char*, gaugeCount> units{"%", "", "W", "MHz", "°C", "rpm", "%", "%"};
    return QString("%1 %2").arg(qRound(*value)).arg(units.at(static_cast<std::size_t>(gauge)));
}

SensorPanel::SensorPanel()
{
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setVerticalSpacing(3);
    grid->setColumnStretch(1, 1);
    for (const auto& [gauge, name] : {std::pair{Gauge::Memory, tr("VRAM")},
                                      {Gauge::Power, tr("Power")},
                                      {Gauge::CoreClock, tr("Clock")},
                                      {Gauge::Temperature, tr("Temp")},
                                      {Gauge::Fan, tr("Fan")}}) {
        const Row row{gauge, new Label(name, Tone::Muted), Label::heading(noValue()),
                      new Sparkline(tr("%1 over time").arg(name))};
        row.value->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
        row.value->setFixedWidth(row.value->fontMetrics().horizontalAdvance("8888 MHz") + 2);
        row.line->setMinimumSize(fontMetrics().height() * 4, fontMetrics().height());
        row.line->setMaximumHeight(fontMetrics().height() * 3);
        const auto place = static_cast<int>(m_rows.size());
        grid->addWidget(row.name, place, 0);
        grid->addWidget(row.line, place, 1);
        grid->addWidget(row.value, place, 2);
        grid->setRowStretch(place, 1);
        m_rows.push_back(row);
    }
}

int SensorPanel::sparklineWidth() const
{
    return m_rows.front().line->width();
}

void SensorPanel::display(const Frame& frame, const Reading& reading, bool isCpu)
{
    for (const auto& row : m_rows) {
        const bool isKnown = valueOf(reading, row.gauge).has_value();
        row.value->setText(readingText(reading, row.gauge));
        row.value->setTone(isKnown ? Tone::Text : Tone::Muted);
        row.line->display(frame, row.gauge);
        if (row.gauge != Gauge::Memory)
            continue;
        row.name->setText(isCpu ? tr("RAM") : tr("VRAM"));
        if (isKnown && reading.vramTotalBytes)
            row.value->setToolTip(tr("of %1").arg(qtText(formatBytes(*reading.vramTotalBytes))));
    }
}

} // namespace leash::ui
