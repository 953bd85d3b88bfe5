#pragma once

#include "core/timeline/Timeline.h"
#include "ui/base/Theme.h"

#include <qcustomplot.h>

namespace leash::ui {

/// The stretch of time that the graphs show. On their axes, time is in seconds and now is zero.
struct Frame {
    Instant now;
    Duration length = Timeline::zooms.front();
    std::vector<Column> columns;

    double xOf(Instant time) const { return toSeconds(time - now); }
    double xOf(const Column& column) const { return xOf(column.span.start + column.span.length() / 2); }

    /// A line through each column's extremes, broken where there was no reading.
    QVector<QCPGraphData> trace(Gauge gauge) const;
};

/// What all graphs share: colours from the palette, and settings that keep a replot cheap.
class Plot : public QCustomPlot {
public:
    explicit Plot(const QString& name);

protected:
    QColor color(Tone tone) const { return colorOf(tone, palette()); }

    /// Has `draw` called in every replot, in pixels: over the grid and within the axes, or else over everything.
    enum class Depth { Data, Overlay };
    void addDrawing(Depth depth, std::function<void(QCPPainter&)> draw);

    /// Graphs that lie above each other have the same side margins, so that one time axis serves them all.
    void setTimeMargins(int top, int bottom);
    void setTimeAxis(Duration length);

    /// Makes `axis` logarithmic, in seconds, with round ticks.
    static void setLatencyAxis(QCPAxis* axis, QCPRange range, int mostTicks);

    void drawNotice(QCPPainter& painter, const QString& text) const;

    /// Gives a subclass's own pens their colours, before each replot.
    virtual void recolor() {}

    void changeEvent(QEvent* event) override;

private:
    void applyPalette();

    Duration m_length{};
};

} // namespace leash::ui
