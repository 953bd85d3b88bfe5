#pragma once

#include "ui/base/Widgets.h"
#include "ui/graphs/SensorPlot.h"

namespace leash::ui {

inline QString readingText(const Reading& reading, Gauge gauge)
{
    return gaugeText(gauge, valueOf(reading, gauge));
}

/// A sparkline of each sensor over the time in view, beside its value: at the cursor, or else the latest while live,
/// or else its mean.
class SensorPanel : public QWidget {
    Q_OBJECT

public:
    explicit SensorPanel(TimeAxis& axis);

    void display(const std::shared_ptr<const Frame>& frame, const Subject& subject);
    void displayValues(const Subject& subject);

signals:
    /// The user has chosen which sensor, if any, is to have a graph of full width.
    void enlarged(std::optional<leash::Gauge> gauge);

private:
    struct Row {
        Gauge gauge;
        Label* name = nullptr;
        Label* value = nullptr;
        SensorPlot* line = nullptr;
        QAction* enlarge = nullptr;
    };

    const TimeAxis& m_axis;
    Label* m_when;
    std::vector<Row> m_rows;
};

} // namespace leash::ui
