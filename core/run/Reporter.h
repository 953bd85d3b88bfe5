#pragma once

#include "core/board/Board.h"
#include "core/queue/Report.h"
#include "core/throttle/DispatchStatistics.h"

namespace leash {

/// A running job's voice. Its status goes to the board, and its report so far goes to its supervisor, who is then
/// never left with nothing to say if the driver hangs or crashes.
class Reporter {
public:
    Reporter(Seat& seat, FileDescriptor toSupervisor, Duration buildTimeout);

    Report& report() { return m_report; }
    JobStatus& status() { return m_status; }

    /// What is being built or run, so that the supervisor knows whom to blame.
    void setKernel(const std::string& name, Protection protection);

    void beginBuild(const std::string& options);
    void endBuild(BuildReport::Outcome outcome, Duration took);

    /// For a build of our own, which the report mentions only if it never ends.
    void forgetBuild();

    /// Drivers do much of their compiling in a kernel's first dispatch, so the build's time limit covers that too.
    void beginFirstDispatch();
    void endFirstDispatch();

    void addDispatch(Span span, double progress);
    void setPhase(Phase phase);
    void publishStatus();
    void publishReport();

private:
    Seat& m_seat;
    FileDescriptor m_toSupervisor;
    Duration m_buildTimeout;
    Report m_report;
    JobStatus m_status;
    DispatchStatistics m_statistics;
    Instant m_statusPublished;
    Instant m_reportPublished;
};

} // namespace leash
