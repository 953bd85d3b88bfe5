#pragma once

#include "ui/base/ToneTable.h"
#include "ui/device/Monitor.h"
#include "ui/jobs/JobModel.h"

class QSettings;

namespace leash::ui {

/// The processes that use any card, each with its history. A click on a heading sorts them.
class ProcessTable : public ToneTable {
    Q_OBJECT

public:
    enum Section { Name, Pid, Card, Load, LoadHistory, Memory, MemoryHistory, Gtt, Engines, Leash };

    struct Row {
        ProcessKey key;
        ProcessUse use;
        std::vector<Cell> cells;
        std::optional<std::uint64_t> memory;
    };

    ProcessTable(const Monitor& monitor, const JobModel& jobs);

    void display(Span view);

    /// The names of the programs that are always leashed.
    void setAlwaysLeashed(const QStringList& names);

    /// The selection follows a process as that moves through the table.
    const Row* selectedRow() const;

    void save(QSettings& settings) const;
    void restore(const QSettings& settings);

signals:
    void selectedRowChanged();

private:
    Row rowOf(const Watched& card, const ProcessUse& use) const;
    Cell leashCellOf(const ProcessUse& use) const;
    void sortRows();
    void drawHistory(QPainter& painter, const QRect& cell, const QModelIndex& index) const;

    const Monitor& m_monitor;
    const JobModel& m_jobs;
    QStringList m_alwaysLeashed;
    Span m_view{Instant{}, Instant(1min)};
    std::vector<Row> m_rows;
    std::optional<ProcessKey> m_selected;
    int m_sortedBy = Load;
    bool m_isFilling = false;
};

} // namespace leash::ui
