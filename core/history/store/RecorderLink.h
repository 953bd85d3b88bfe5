#pragma once

#include "core/jobs/queue/Spool.h"

#include <set>

namespace leash::history {

/// A supervisor's end of its job's recorder: a process of its own, so that neither the database nor a sensor can fail
/// or delay the job. Nothing here throws; a job without a recorder is added to the history when somebody next looks.
class RecorderLink {
public:
    /// The descriptors that a recorder is started with.
    static constexpr int lockDescriptor = 3;
    static constexpr int outputDescriptor = 4;
    static constexpr int sourcesDescriptor = 5;

    /// Starts the recorder as nobody's child. This forks, so the caller must have no other thread yet.
    RecorderLink(const Spool& spool, JobId id, std::size_t seat);

    /// For a wrapped program, whose kernels are in no file that we know of. The recorder reads names and texts, each
    /// ended by a NUL, when the job is over.
    void addSource(std::string_view name, std::string_view text);

    static bool isAlive(JobId id);

private:
    FileDescriptor m_sources;
    std::set<std::size_t> m_sourceHashes;
    std::size_t m_sourceBytes = 0;
};

} // namespace leash::history
