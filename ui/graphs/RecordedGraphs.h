#pragma once

#include "core/monitor/timeline/Timeline.h"

#include <QWidget>

namespace leash::ui {

class Graphs;

/// The graphs of a job that has ended.
class RecordedGraphs : public QWidget {
    Q_OBJECT

public:
    struct Job {
        std::shared_ptr<const Timeline> timeline; // whose reach is at least the span's length
        Span span;                                // the time axis counts from its start
        QString name;
        Duration slice{}; // zero if it is not known
        bool isCpu = false;
    };

    RecordedGraphs();

    /// Shows the whole of it.
    void display(Job job);

private:
    Job m_job;
    Graphs* m_graphs;
};

} // namespace leash::ui
