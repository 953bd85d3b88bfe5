#pragma once

#include "core/history/store/Recording.h"
#include "core/history/store/SizeLimit.h"
#include "core/jobs/queue/Spool.h"

#include <functional>

namespace leash::history {

class Database;

/// The user's past jobs. Each call is a connection and a transaction of its own, so any number of threads and
/// processes can use it at once. A file that turns out to be damaged is set aside, and the call goes on with a new one.
class History {
public:
    History();

    /// Ended jobs, from the newest, whose command, status or device has `filter` in it.
    std::vector<PastJob> list(std::string_view filter = {}, std::size_t most = SIZE_MAX) const;

    /// Of an ended job.
    Recording load(JobId id) const;

    /// Can be called again as the recording grows. The oldest jobs make room.
    void save(const Recording& recording, SizeLimit limit) const;

    /// Adds the ends of jobs that no recorder saw: they never started, or something was killed, or the disk was full.
    void catchUp(const Spool& spool) const;

    void remove(const std::vector<JobId>& ids) const;
    void clear() const;
    void setLimit(SizeLimit limit) const;

    const fs::path& path() const { return m_path; }
    std::uint64_t size() const;

    /// Moves the queue on, lets the recorders of ended jobs finish, and catches up. The history can be read even if
    /// that fails, so the failure is only among the notices.
    void refresh();

    /// What the user should be told: that refresh() failed, or that a file was set aside.
    std::vector<std::string> notices() const;

private:
    using Work = std::function<void(Database&)>;
    void transact(const char* begin, const Work& work) const;
    void change(SizeLimit limit, const Work& work, const char* begin = "BEGIN IMMEDIATE") const;

    /// For a change that deletes, which must work on a full disk too.
    void shrink(SizeLimit limit, const Work& work) const;
    void setAside() const;

    fs::path m_path;
    std::optional<std::string> m_whyStale;
};

} // namespace leash::history
