#include "core/jobs/queue/StoredOutput.h"

#include "core/base/Text.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace leash::storedOutput {
namespace {

constexpr off_t keptAtEachEnd = mostBytes / 4;

} // namespace

void hollow(const fs::path& path)
{
    const FileDescriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    struct stat status{};
    if (file && fstat(file.number(), &status) == 0
        && std::min(status.st_size, status.st_blocks * S_BLKSIZE) > mostBytes)
        fallocate(file.number(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, keptAtEachEnd,
                  status.st_size - (2 * keptAtEachEnd));
}

void trim(const fs::path& path)
{
    const FileDescriptor file(open(path.c_str(), O_RDWR | O_APPEND | O_CLOEXEC));
    const auto size = file ? lseek(file.number(), 0, SEEK_END) : 0;
    if (size <= mostBytes)
        return;
    lseek(file.number(), size - keptAtEachEnd, SEEK_SET);
    const auto tail = fmt::format("\n[gpuleash: over {} of output; some is left out here]\n", formatBytes(mostBytes))
        + file.readRest().value_or("");
    if (ftruncate(file.number(), keptAtEachEnd) == 0)
        file.write(tail);
}

} // namespace leash::storedOutput
