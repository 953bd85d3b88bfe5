#include "core/jobs/runner/Reporter.h"

#include <unistd.h>

namespace leash {

Reporter::Reporter(Seat& seat, FileDescriptor toSupervisor, Duration buildTimeout, Logbook logbook)
    : m_seat(seat)
    , m_toSupervisor(std::move(toSupervisor))
    , m_buildTimeout(buildTimeout)
    , m_logbook(std::move(logbook))
    , m_status{.phaseSince = Clock::now(), .pid = getpid()}
{
    publishStatus();
}

void Reporter::setKernel(const std::string& name, Protection protection)
{
    m_status.kernel = name;
    m_status.protection = protection;
}

void Reporter::beginBuild(const std::string& options)
{
    // A build that was never ended was a trial for this one.
    if (m_status.buildDeadline)
        m_report.builds.pop_back();
    m_report.builds.push_back({.options = options, .step = std::string(describe(m_logbook.current.step))});
    if (const auto& failures = m_logbook.failures; !failures.empty() && !failures.back().isRemembered) {
        m_status.reason = fmt::format("trying again: {}, for protection {}", m_report.builds.back().step,
                                      nameOf(m_logbook.current.level));
    }
    m_status.buildDeadline = Clock::now() + m_buildTimeout;
    setPhase(Phase::Building);
}

void Reporter::endBuild(BuildReport::Outcome outcome, Duration took)
{
    m_report.builds.back().outcome = outcome;
    m_report.builds.back().took = took;
    m_status.buildDeadline.reset();
    publishStatus();
}

void Reporter::forgetBuild()
{
    if (std::exchange(m_status.buildDeadline, std::nullopt)) {
        m_report.builds.pop_back();
        publishReport();
    }
    publishStatus();
}

void Reporter::beginFirstDispatch()
{
    m_status.buildDeadline = Clock::now() + m_buildTimeout - m_report.builds.back().took;
    setPhase(m_statistics.busy() > 0ns ? Phase::Dispatching : Phase::Building);
}

void Reporter::endFirstDispatch()
{
    m_status.buildDeadline.reset();
    setPhase(Phase::Dispatching);
}

void Reporter::addDispatch(const DispatchRecord& record, double progress)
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

void Reporter::setPhase(Phase phase)
{
    if (std::exchange(m_status.phase, phase) != phase)
        m_status.phaseSince = Clock::now();
    publishReport();
    publishStatus();
}

void Reporter::publishStatus()
{
    m_statusPublished = Clock::now();
    m_seat.status.update(0, [&](JobStatus& status) { status = m_status; });
}

void Reporter::publishReport()
{
    m_report.setDispatches(m_statistics);
    m_reportPublished = Clock::now();
    m_toSupervisor.write(dump({{"report", m_report}, {"logbook", m_logbook}}) + '\n');
}

} // namespace leash
