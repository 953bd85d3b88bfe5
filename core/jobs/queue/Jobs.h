#pragma once

#include "core/cap/board/Board.h"
#include "core/jobs/queue/Spool.h"

#include <functional>

namespace leash {

/// A job as the window and the command line show it.
struct JobView {
    JobRecord record;
    Stage stage = Stage::Queued;
    JobStatus status; // while it runs
    Cap cap;
    CapInForce capInForce; // its own, which differs from `cap` only for `auto`
    bool isPaused = false; // as it was asked to be
    bool isPausedFromOutside = false;
    bool isLeashed = true; // false for a wrapped program that has sent nothing through us, which nothing holds back
    bool isCancelling = false;
    bool isIdle = false; // a wrapped program that has not wanted a device for some seconds

    JobId id() const { return record.id; }

    /// "queued", "running" or "paused", or its report's status.
    std::string_view state() const;

    /// As state(), but with "building", "not leashed" and the like in place of "running".
    std::string_view activity() const;

    /// For people: as activity(), but "idle" for a program that is leashed and has nothing to send.
    std::string_view activityText() const { return isIdle && activity() == "running" ? "idle" : activity(); }
    double progress() const;

    /// For a running job: whether the queue waits for it.
    bool holdsQueue() const { return !isIdle && state() != "paused"; }
};

/// Starts, lists and steers the user's jobs. There is no daemon: whoever ends a job or looks at them moves the queue
/// on.
class Jobs {
public:
    /// The descriptors that a worker is started with.
    static constexpr int seatLockDescriptor = 3;
    static constexpr int runningLockDescriptor = 4;

    /// For a worker as it starts. The locks must not pass to its helpers or to the next job's worker.
    static void keepLocksToOurselves();

    enum class Start { Now, InTurn };

    struct Submission {
        JobId id{};
        FileDescriptor attachment; // the job's output, and for an attached job the sign that somebody still wants it
    };

    /// A job that counts as running for as long as this lasts.
    struct Tenure {
        JobRecord record;
        Board::SeatClaim claim;
        FileDescriptor runningLock;
    };

    explicit Jobs(Board& board);

    Submission submit(const JobRequest& request, Start start, bool attached = false);

    /// For a job that the caller runs itself, at once, and must finish().
    Tenure begin(const JobRequest& request);

    /// Running jobs, then the queue in its order, then ended jobs from the newest.
    std::vector<JobView> list(bool withEnded = false) const;
    JobView view(JobId id) const;

    /// These return false if the job has ended.
    bool setPaused(JobId id, bool paused);
    bool setCap(JobId id, Cap cap);
    bool cancel(JobId id);

    /// Moves a queued job this many places towards the back, or if negative the front, as far as there are any.
    void move(JobId id, int places);

    /// Starts a queued job out of turn, beside those that run. Returns false if it is not queued.
    bool startNow(JobId id);

    /// Records the end of jobs whose workers have died, and starts the next if none holds the queue.
    void advance();

    /// For a job's own worker. Returns the record with its report, which says so if it could not be stored.
    JobRecord finish(JobRecord record, Report report);
    bool isAbandoned(const JobRecord& record) const;

    /// Where a wrapped program's processes write to its supervisor.
    static fs::path journalOf(JobId id);

    const Spool& spool() const { return m_spool; }

private:
    JobRecord recordFor(const JobRequest& request) const;
    JobView viewOf(JobRecord record, Stage stage) const;
    bool steer(JobId id, const std::function<void(JobRecord&)>& whenQueued,
               const std::function<void(Seat&)>& whenRunning);
    std::vector<JobRecord> queueInOrder() const;
    void advanceLocked();
    bool startFromQueue(const JobRecord& record);
    Board::SeatClaim seat(const JobRecord& record);
    Tenure seatDraft(const JobRecord& record, FileDescriptor draft);
    void start(const Tenure& tenure);
    JobRecord end(JobRecord record, Report report);

    Board& m_board;
    Spool m_spool;
};

} // namespace leash
