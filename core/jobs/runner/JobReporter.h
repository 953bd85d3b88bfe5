#pragma once

#include "core/cap/board/Board.h"
#include "core/cap/ledger/DispatchStatistics.h"
#include "core/jobs/report/Report.h"
#include "core/jobs/runner/Checkpoint.h"

namespace leash {

/// A running job's voice. Its status goes to the board, and its report so far goes to its supervisor, who is then
/// never left with nothing to say if the driver hangs or crashes.
class JobReporter {
public:
    JobReporter(Seat& seat, FileDescriptor toSupervisor, Duration buildTimeout, Checkpoint checkpoint);

    Report& report() { return m_report; }
    Checkpoint& checkpoint() { return m_checkpoint; }
    JobStatus& status() { return m_status; }

    void setKernel(const std::string& name, Protection protection);

    /// What is about to be built or first run, so that the supervisor knows whom to blame.
    void setAttempt(Attempt attempt) { m_checkpoint.current = std::move(attempt); }

    void beginBuild(const std::string& options);
    void endBuild(BuildOutcome outcome, Duration took);

    /// For a build of our own, which the report mentions only if it never ends.
    void forgetBuild();

    /// Drivers do much of their compiling in a kernel's first dispatch, so the build's time limit covers that too.
    void beginFirstDispatch();
    void endFirstDispatch();

    void addDispatch(const DispatchRecord& record, double progress);
    void setPhase(Phase phase);
    void publishStatus();
    void publishReport();

private:
    Seat& m_seat;
    FileDescriptor m_toSupervisor;
    Duration m_buildTimeout;
    Report m_report;
    Checkpoint m_checkpoint;
    JobStatus m_status;
    DispatchStatistics m_statistics;
    Instant m_statusPublished;
    Instant m_reportPublished;
};

} // namespace leash
