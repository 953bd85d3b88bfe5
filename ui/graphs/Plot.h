#pragma once

#include "ui/base/Theme.h"

#include <qcustomplot.h>

namespace leash::ui {

/// What all graphs share: colours from the palette, and settings that keep a replot cheap.
class Plot : public QCustomPlot {
    Q_OBJECT

public:
    explicit Plot(const QString& name);

    /// QCustomPlot's own searches its layout on every call, and drawing calls it for every point.
    QCPAxisRect* axisRect() const { return xAxis->axisRect(); }

    /// Draws it as lines and text rather than pixels.
    void print(QCPPainter& painter);

protected:
    QColor color(Tone tone) const { return colorOf(tone, palette()); }

    /// Has `draw` called in every replot, in pixels: over the grid and within the axes, or else over everything.
    enum class Depth { Data, Overlay };
    void addDrawing(Depth depth, std::function<void(QCPPainter&)> draw);

    /// Graphs that lie above each other have the same side margins, so that one time axis serves them all.
    void setTimeMargins(int top, int bottom);
    static void hideAxis(QCPAxis* axis);

    /// Makes `axis` logarithmic, in seconds, with round ticks.
    static void setLatencyAxis(QCPAxis* axis, QCPRange range, int mostTicks);

    void drawNotice(QCPPainter& painter, const QString& text) const;

    /// In the margin to the right, centred on `y`.
    void drawNote(QCPPainter& painter, double y, const QString& text, const QColor& ink) const;

    /// Gives a subclass's own pens their colours, before each replot.
    virtual void recolor() {}

    /// What follows the pointer. It is painted over the last replot, so update() is enough to move it.
    virtual void drawMarks(QPainter& /*painter*/) const {}

    void changeEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void applyPalette();
};

} // namespace leash::ui
