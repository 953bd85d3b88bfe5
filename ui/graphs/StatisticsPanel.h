#pragma once

#include "ui/base/Widgets.h"
#include "ui/graphs/TimeAxis.h"

class QGridLayout;

namespace leash::ui {

class HistogramPlot;

/// What the selection adds up to, or without one, the time in view.
class StatisticsPanel : public QWidget {
    Q_OBJECT

public:
    explicit StatisticsPanel(const TimeAxis& axis);

    void display(const Timeline& timeline);

private:
    Label* addFigure(const char* name, const QString& text, const QString& meaning);

    const TimeAxis& m_axis;
    QGridLayout* m_grid;
    Label* m_heading;
    Label* m_run;
    Label* m_share;
    Label* m_wait;
    Label* m_count;
    Label* m_build;
    Label* m_longest;
    HistogramPlot* m_histogram;
};

} // namespace leash::ui
