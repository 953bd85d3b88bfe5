#pragma once

#include "ui/monitor/Curve.h"
#include "ui/monitor/Topic.h"

#include <QWidget>

namespace leash::ui {

/// One quantity of one card over time, under its name and value and over its legend.
class Chart : public QWidget {
    Q_OBJECT

public:
    Chart(const Watched& card, Quantity quantity);

    Quantity quantity() const { return m_quantity; }

    /// The values are those at `cursor`, or else the latest. `process` is the pid of one that gets lines of its own.
    void display(Span view, std::optional<Instant> cursor, std::optional<int> process);

    /// Charts side by side keep the same room for their legends, so that their scales line up.
    int legendRowsNeeded() const { return m_legend.empty() ? 0 : m_legend.back().row + 1; }
    void setLegendRows(int rows);

signals:
    /// How long before the end of the view the pointer is; nothing once it has left.
    void pointedAt(std::optional<leash::Duration> age);
    void resized();

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    struct Drawn {
        Curve curve;
        QColor color;
        Topic::Line::Style style;
    };

    struct LegendEntry {
        QString text;
        QColor color;
        bool isDashed = false;
        int x = 0;
        int row = 0;
    };

    void addToLegend(const QString& text, const QColor& color, bool isDashed);
    QRect plotArea() const;
    double xOf(Instant time) const;
    void drawScales(QPainter& painter) const;
    void drawCurves(QPainter& painter) const;
    void drawEvents(QPainter& painter) const;
    void drawLegend(QPainter& painter) const;

    const Watched& m_card;
    Quantity m_quantity;
    QFont m_titleFont;
    Span m_view{Instant{}, Instant(1min)};
    std::optional<Instant> m_cursor;
    QString m_headline;
    double m_top = 1;
    std::optional<double> m_ceiling;
    std::vector<Drawn> m_curves;
    std::vector<Span> m_throttled;
    std::vector<LegendEntry> m_legend;
    int m_legendEnd = 0; // of its last row
    int m_legendRows = 1;
};

} // namespace leash::ui
