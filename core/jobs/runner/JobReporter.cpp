#include "core/jobs/runner/JobReporter.h"

#include <unistd.h>

namespace leash {

JobReporter::JobReporter(Seat& seat, FileDescriptor toSupervisor, Duration buildTimeout, Checkpoint checkpoint)
    : m_seat(seat)
    , m_toSupervisor(std::move(toSupervisor))
    , m_buildTimeout(buildTimeout)
    , m_checkpoint(std::move(checkpoint))
    , m_status{.phaseSince = Clock::now(), .pid = getpid()}
{
    publishStatus();
}

void JobReporter::setKernel(const std::string& name, Protection protection)
{
    m_status.kernel = name;
    m_status.protection = protection;
}

void JobReporter::beginBuild(const std::string& options)
{
    // A build that was never ended was a trial for this one.
    if (m_status.buildDeadline)
        m_report.builds.pop_back();
    m_report.builds.push_back({.options = options, .step = std::string(describe(m_checkpoint.current.step))});
    if (const auto& failures = m_checkpoint.retries.failures; !failures.empty() && !failures.back().isRemembered) {
        m_status.reason = fmt::format("trying again: {}, for protection {}", m_report.builds.back().step,
                                      nameOf(m_checkpoint.current.level));
    }
    m_status.buildDeadline = Clock::now() + m_buildTimeout;
    setPhase(Phase::Building);
}

void JobReporter::endBuild(BuildOutcome outcome, Duration took)
{
    m_report.builds.back().outcome = outcome;
    m_report.builds.back().took = took;
    m_status.buildDeadline.reset();
    publishStatus();
}

void JobReporter::forgetBuild()
{
    if (std::exchange(m_status.buildDeadline, std::nullopt)) {
        m_report.builds.pop_back();
        publishReport();
    }
    publishStatus();
}

void JobReporter::beginFirstDispatch()
{
    m_status.buildDeadline = Clock::now() + m_buildTimeout - m_report.builds.back().took;
    setPhase(m_statistics.busy() > 0ns ? Phase::Dispatching : Phase::Building);
}

void JobReporter::endFirstDispatch()
{
    m_status.buildDeadline.reset();
    setPhase(Phase::Dispatching);
}

void JobReporter::addDispatch(const DispatchRecord& record, double progress)
{
    const auto span = record.span;
    m_statistics.add(span.length(), record.paid());
    m_status.progress = std::clamp(progress, m_status.progress, 1.0);
    if (span.end - m_reportPublished > 1s)
        publishReport();
    if (span.end - m_statusPublished < 20ms)
        return;

    if (const double done = m_status.progress;
        done > 0 && m_statistics.recentShare() > 0 && m_statistics.elapsed() > 200ms)
        m_status.timeLeft =
            fromSeconds(std::min(toSeconds(m_statistics.busy()) * (1 - done) / done / m_statistics.recentShare(), 1e9));
    if (m_status.timeLeft && !m_report.predicted && m_statistics.elapsed() > 1s)
        m_report.predicted = m_statistics.elapsed() + *m_status.timeLeft;
    publishStatus();
}

void JobReporter::setPhase(Phase phase)
{
    if (std::exchange(m_status.phase, phase) != phase)
        m_status.phaseSince = Clock::now();
    publishReport();
    publishStatus();
}

void JobReporter::publishStatus()
{
    m_statusPublished = Clock::now();
    m_seat.status.update(0, [&](JobStatus& status) { status = m_status; });
}

void JobReporter::publishReport()
{
    m_report.setDispatches(m_statistics);
    m_reportPublished = Clock::now();
    m_toSupervisor.write(dump({{"report", m_report}, {"checkpoint", m_checkpoint}}) + '\n');
}

} // namespace leash
