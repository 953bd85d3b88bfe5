#pragma once

#include "ui/base/Widgets.h"
#include "ui/sweep/SweepRun.h"

#include <QPointer>

namespace leash::ui {

class SweepPlot;
class ToneTable;

/// A sweep's verdict, plot and table, and what can be done with the selected value, or else with the fastest.
class SweepResults : public Tile {
    Q_OBJECT

public:
    SweepResults();

    void display(const SweepRun& run);

signals:
    void valueWanted(const leash::sweep::Point& point);
    void buffersWanted(const leash::sweep::Run& run);
    void failureChosen(const QString& reason);

private:
    const sweep::Point* chosenPoint() const;
    void enableActions();

    QPointer<const SweepRun> m_run;
    Label* m_verdict;
    SweepPlot* m_plot;
    ToneTable* m_table;
    QAction* m_use = nullptr;
    QAction* m_buffers = nullptr;
    QAction* m_copy = nullptr;
};

} // namespace leash::ui
