#pragma once

#include "ui/graphs/Dashboard.h"

class QHBoxLayout;

namespace leash::ui {

/// What the chosen device is doing, in a word and a few numbers.
class StatusLine : public QWidget {
    Q_OBJECT

public:
    /// Its p50 and p99 are of the dispatches in the length of time that was last chosen on `dashboard`.
    StatusLine(Monitor& monitor, const JobModel& jobs, const Dashboard& dashboard);

private:
    struct Figure {
        Label* name = nullptr;
        Label* value = nullptr;
    };

    Figure addFigure(const QString& name);
    void showState(const QString& text, Tone tone);
    void refresh();

    Monitor& m_monitor;
    const JobModel& m_jobs;
    const Dashboard& m_dashboard;
    QHBoxLayout* m_row;
    Label* m_state;
    Figure m_ours;
    Figure m_others;
    Figure m_load;
    Figure m_median;
    Figure m_tail;
    Figure m_temperature;
    Label* m_remark;
    Instant m_due;
};

} // namespace leash::ui
