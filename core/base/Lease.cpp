#include "core/base/Lease.h"

#include "core/base/Error.h"
#include "core/base/Time.h"

#include <algorithm>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <thread>
#include <unistd.h>

namespace leash {
namespace {

constexpr Duration longestTurn = 2s;

/// Each holder touches the file as its turn begins. Nothing if `path` has come to name another file.
std::optional<Duration> turnOf(const FileDescriptor& file, const fs::path& path)
{
    struct stat opened{};
    struct stat named{};
    if (fstat(file.number(), &opened) != 0 || stat(path.c_str(), &named) != 0 || opened.st_ino != named.st_ino)
        return std::nullopt;
    return 1s * opened.st_mtim.tv_sec + 1ns * opened.st_mtim.tv_nsec;
}

/// False if the file has to be opened again.
bool awaitTurn(const FileDescriptor& file, const fs::path& path)
{
    auto seen = turnOf(file, path);
    for (auto seenAt = Clock::now(); flock(file.number(), LOCK_EX | LOCK_NB) != 0;) {
        if (errno != EWOULDBLOCK)
            throw systemError(fmt::format("cannot lock {}", path.string()));
        const auto waited = Clock::now() - seenAt;
        const auto turn = turnOf(file, path);
        if (!turn)
            return false;
        if (std::exchange(seen, turn) != turn) {
            seenAt = Clock::now();
        } else if (waited > longestTurn) {
            if (unlink(path.c_str()) != 0 && errno != ENOENT)
                throw systemError(fmt::format("cannot take {} from a stopped process", path.string()));
            return false;
        }
        std::this_thread::sleep_for(std::clamp<Duration>(waited / 4, 500us, 20ms));
    }
    futimens(file.number(), nullptr);
    return turnOf(file, path).has_value();
}

} // namespace

FileDescriptor takeLease(const fs::path& path)
{
    for (;;) {
        if (auto file = FileDescriptor::open(path, O_RDWR | O_CREAT); awaitTurn(file, path))
            return file;
    }
}

FileDescriptor tryLockFile(const fs::path& path, int flags)
{
    FileDescriptor file(open(path.c_str(), flags | O_CLOEXEC, 0600));
    return file && flock(file.number(), LOCK_EX | LOCK_NB) == 0 ? std::move(file) : FileDescriptor();
}

bool isLocked(const fs::path& path)
{
    const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    return file && flock(file.number(), LOCK_SH | LOCK_NB) != 0;
}

} // namespace leash
