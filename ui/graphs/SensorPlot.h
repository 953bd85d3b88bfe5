#pragma once

#include "ui/graphs/TimePlot.h"

namespace leash::ui {

QString nameOf(Gauge gauge, bool isCpu);

/// A sensor's value with its unit, or a dash.
QString gaugeText(Gauge gauge, std::optional<double> value);

/// One sensor over time: a bare sparkline, or a graph with a scale that lines up with the others.
class SensorPlot : public TimePlot {
    Q_OBJECT

public:
    enum class Size { Sparkline, Full };

    SensorPlot(TimeAxis& axis, Gauge gauge, Size size);

    void setGauge(Gauge gauge);

protected:
    void prepare(const Subject& subject) override;
    void drawMarks(QPainter& painter) const override;
    void recolor() override { graph()->setPen(QPen(color(Tone::Accent), 1.2)); }

private:
    Gauge m_gauge;
    QString m_caption;
};

} // namespace leash::ui
