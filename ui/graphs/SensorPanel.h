#pragma once

#include "ui/base/Widgets.h"
#include "ui/graphs/Plot.h"

namespace leash::ui {

/// A sensor's value with its unit, or a dash.
QString readingText(const Reading& reading, Gauge gauge);

class Sparkline;

/// Each sensor's current value, beside a sparkline over the same time as the graphs.
class SensorPanel : public QWidget {
public:
    SensorPanel();

    int sparklineWidth() const;
    void display(const Frame& frame, const Reading& reading, bool isCpu);

private:
    struct Row {
        Gauge gauge;
        Label* name = nullptr;
        Label* value = nullptr;
        Sparkline* line = nullptr;
    };

    std::vector<Row> m_rows;
};

} // namespace leash::ui
