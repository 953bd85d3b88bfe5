#pragma once

#include "core/base/Files.h"
#include "core/jobs/report/Report.h"
#include "core/programs/link/LaunchChecker.h"

namespace leash {

/// What one of a wrapped program's processes has to add to the job's report.
struct JournalEntry {
    std::optional<std::string> device;
    std::string deviceKey; // each API has its own name for a card
    Duration slice{};      // on that device
    bool usedHostClock = false;
    std::vector<KernelReport> kernels; // without their counts, which are on the board
    std::vector<std::string> notes;
    std::vector<Finding> findings;
    std::map<std::string, CheckedSource> sources;
    std::vector<LaunchCheck> checks;
    std::map<std::string, std::string> profiles; // for the cache, which can be slow to write to

    /// A build of the program's own has a number, so that one that has not ended can be noticed.
    std::optional<std::uint64_t> buildBegun;
    std::optional<std::uint64_t> buildEnded;
    std::vector<BuildReport> builds;
};

/// A file to which the processes of a wrapped program append, and which its supervisor reads. Writing never waits,
/// and it works whether or not the supervisor is still there.
class Journal {
public:
    /// For the supervisor: creates the file, empty.
    explicit Journal(const fs::path& path);

    /// Opens the file each time, since the program may close descriptors that it does not know.
    static void append(const fs::path& path, const JournalEntry& entry);

    /// Those that have come since the last call.
    std::vector<JournalEntry> read();

private:
    FileDescriptor m_file;
    std::string m_unread;
};

} // namespace leash
