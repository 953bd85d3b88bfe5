#pragma once

#include "core/jobs/queue/JobRequest.h"
#include "core/jobs/runner/JobReporter.h"
#include "core/jobs/runner/JobSource.h"

namespace leash {

/// Says at which step a job's source is to be built, from the attempts that have failed in this job and earlier ones.
///
/// At each step the levels of protection are tried from the top, so a kernel is changed for the compiler's sake only
/// when the compiler cannot manage it as it was written. The exception is a source that asks for unrolling.
class BuildRetries {
public:
    BuildRetries(const JobSource& source, const JobRequest& request, JobReporter& reporter);

    /// Throws, with the attempts, if none is left.
    BuildStep step() const;

    /// Gives up on the step, for a reason that the runner has survived.
    void endStep(BuildReport::Outcome outcome, std::string details);
    bool hasLostTwin() const;

    /// Once the source has been read: takes up what an earlier job has learned of it.
    void recall(const DeviceInfo& device);

    /// Once the builds have worked.
    void remember() const;

    /// Tells the report of a step other than the first.
    void announce(const SourceLine& kernel) const;

private:
    Error exhausted() const;

    const JobSource& m_source;
    const JobRequest& m_request;
    JobReporter& m_reporter;
    Checkpoint& m_checkpoint;
    fs::path m_memory;
};

} // namespace leash
