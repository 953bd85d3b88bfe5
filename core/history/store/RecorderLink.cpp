#include "core/history/store/RecorderLink.h"

#include "core/base/Folders.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace leash::history {
namespace {

constexpr std::size_t mostSourceBytes = 8 << 20;

/// A recorder is alive while the byte of its job's id is locked in this file.
FileDescriptor openLocks()
{
    return FileDescriptor::open(folders::runtime() / "recorders.lock", O_RDWR | O_CREAT);
}

struct flock byteOf(JobId id, short type)
{
    return {.l_type = type, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(numberOf(id)), .l_len = 1};
}

void startOrphan(const Command& command)
{
    const auto middle = fork();
    if (middle != 0) {
        TEMP_FAILURE_RETRY(middle > 0 ? waitpid(middle, nullptr, 0) : 0);
        return;
    }
    try {
        const Process orphan(command);
        _exit(0);
    } catch (const std::exception&) {
        _exit(1);
    }
}

} // namespace

RecorderLink::RecorderLink(const Spool& spool, JobId id, std::size_t seat)
{
    try {
        // Taken here, so that nobody can find the job ended and its recorder not yet begun.
        const auto lock = openLocks();
        auto range = byteOf(id, F_RDLCK);
        fcntl(lock.number(), F_OFD_SETLK, &range);

        // `gpuleash job` removes the output as soon as it has printed it.
        const FileDescriptor output(open(spool.outputOf(id).c_str(), O_RDONLY | O_CLOEXEC));
        const auto nothing = FileDescriptor::open("/dev/null", O_RDWR);
        m_sources = memoryFile();
        startOrphan({.program = folders::helper("gpuleash-recorder"),
                     .arguments = {std::to_string(numberOf(id)), std::to_string(seat),
                                   std::to_string(Clock::now().time_since_epoch().count())},
                     .descriptors = {{STDIN_FILENO, nothing.number()},
                                     {STDOUT_FILENO, nothing.number()},
                                     {STDERR_FILENO, nothing.number()},
                                     {lockDescriptor, lock.number()},
                                     {outputDescriptor, (output ? output : nothing).number()},
                                     {sourcesDescriptor, m_sources.number()}},
                     .ownSession = true});
    } catch (const std::runtime_error&) {
        m_sources = {};
    }
}

void RecorderLink::addSource(std::string_view name, std::string_view text)
{
    text = text.substr(0, text.find('\0'));
    if (text.empty() || m_sourceBytes + text.size() > mostSourceBytes
        || !m_sourceHashes.insert(std::hash<std::string_view>()(text)).second)
        return;
    m_sourceBytes += text.size();
    m_sources.write(fmt::format("{1}{0}{2}{0}", '\0', name, text));
}

bool RecorderLink::isAlive(JobId id)
{
    auto range = byteOf(id, F_WRLCK);
    return fcntl(openLocks().number(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

} // namespace leash::history
