#pragma once

#include "ui/device/Monitor.h"
#include "ui/jobs/JobModel.h"

#include <QActionGroup>
#include <QSplitter>

class QSettings;

namespace leash::ui {

class AlwaysList;
class CardList;
class ProcessTable;
class TabbedStack;

/// Every card's charts, over the processes that use them and the programs that are always leashed.
class MonitorView : public QSplitter {
    Q_OBJECT

public:
    MonitorView(Monitor& monitor, JobModel& jobs);

    /// Turns to the programs that are always leashed.
    QAction* alwaysAction() const { return m_showAlways; }

    /// It does this by itself once a second, while it is on the screen.
    void redraw();

    void save(QSettings& settings) const;
    void restore(const QSettings& settings);

signals:
    void failed(const QString& message);

protected:
    bool event(QEvent* event) override;

private:
    QWidget* makeTables();
    void makeProcessActions();
    const JobView* selectedJob() const;
    void showSelection();

    Monitor& m_monitor;
    JobModel& m_jobs;
    CardList* m_cards;
    ProcessTable* m_processes;
    AlwaysList* m_always;
    TabbedStack* m_tables;
    QActionGroup m_ranges{this};
    QAction* m_leashProcess = nullptr;
    QAction* m_capProcess = nullptr;
    QAction* m_showAlways = nullptr;
    Instant m_due;
};

} // namespace leash::ui
