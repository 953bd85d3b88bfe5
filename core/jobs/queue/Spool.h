#pragma once

#include "core/base/Process.h"
#include "core/cap/board/Seat.h"
#include "core/jobs/queue/JobRequest.h"
#include "core/jobs/report/Report.h"

namespace leash {

struct JobRecord {
    JobId id{};
    JobRequest request;
    Environment driverEnvironment; // of whoever submitted it
    std::uint64_t position = 0;    // in the queue
    bool isHeld = false;           // paused before it started
    bool isAttached = false;       // it is cancelled if its submitter goes
    std::optional<Report> report;
    std::vector<OuterJob> outerJobs; // the wrapped programs that it was started inside
};

enum class Stage { Queued, Running, Ended };

/// Jobs on disk: a file for each, in a folder for each stage. Whoever changes anything holds lock(), which keeps
/// the queue in order. It is only a lease, so no job is lost or started twice even when two hold it.
class Spool {
public:
    explicit Spool(fs::path folder);

    FileDescriptor lock() const;
    JobId nextId() const;

    /// Gives a new job its id and its place, and writes it where nobody looks. The descriptor has the file locked.
    FileDescriptor draft(JobRecord& record) const;
    void publishDraft(JobId id, Stage stage) const;

    /// Moves a job on to running, and returns its file locked; empty if somebody else has been quicker.
    FileDescriptor takeFromQueue(JobId id) const;

    /// In the order of their ids. A file that cannot be read is listed as a job that failed, with the reason.
    std::vector<JobRecord> list(Stage stage) const;
    std::optional<JobRecord> find(Stage stage, JobId id) const;
    bool hasAny(Stage stage) const { return !idsAt(stage).empty(); }

    /// Writes the record at this stage and then takes it out of the earlier ones. A job can end even if there
    /// is no room for its report, and then this returns false.
    bool put(Stage stage, const JobRecord& record) const;

    /// Forgets all but the latest ended jobs and their latest outputs, and what killed processes have left half done.
    void prune() const;

    std::string whyReportIsLost() const;

    fs::path pathOf(Stage stage, JobId id) const;

    /// Where the kernel's printf goes.
    fs::path outputOf(JobId id) const;

private:
    std::vector<JobId> idsAt(Stage stage) const;
    void pruneOutputs(const std::vector<JobId>& ended) const;
    bool isAt(Stage stage, JobId id) const;
    fs::path draftOf(JobId id) const;

    struct Cached {
        fs::file_time_type written;
        JobRecord record;
    };

    fs::path m_folder;
    mutable std::map<std::pair<Stage, JobId>, Cached>
        m_cache; // the window lists a thousand jobs several times a second
};

} // namespace leash
