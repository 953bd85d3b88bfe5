#include "core/base/Files.h"

#include "core/base/Error.h"

#include <array>
#include <atomic>
#include <fcntl.h>
#include <ranges>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace leash {
namespace {

std::atomic<unsigned> stagedCount;

/// Fails if the name is taken.
bool giveName(const FileDescriptor& file, const fs::path& name)
{
    const auto link = fmt::format("/proc/thread-self/fd/{}", file.number());
    return linkat(AT_FDCWD, link.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

} // namespace

FileDescriptor::~FileDescriptor()
{
    if (m_number >= 0)
        close(m_number);
}

FileDescriptor FileDescriptor::open(const fs::path& path, int flags)
{
    FileDescriptor file(::open(path.c_str(), flags | O_CLOEXEC, 0600));
    if (!file)
        throw systemError(fmt::format("cannot open {}", path.string()));
    return file;
}

bool FileDescriptor::write(std::string_view bytes) const
{
    while (!bytes.empty()) {
        const auto written = TEMP_FAILURE_RETRY(::write(m_number, bytes.data(), bytes.size()));
        if (written < 0)
            return false;
        bytes.remove_prefix(written);
    }
    return true;
}

std::optional<std::string> FileDescriptor::readRest() const
{
    std::string contents;
    std::array<char, 65536> block;
    while (const auto count = TEMP_FAILURE_RETRY(read(m_number, block.data(), block.size()))) {
        if (count < 0)
            return std::nullopt;
        contents.append(block.data(), count);
    }
    return contents;
}

FileDescriptor lockFile(const fs::path& path)
{
    auto file = FileDescriptor::open(path, O_RDWR | O_CREAT);
    if (TEMP_FAILURE_RETRY(flock(file.number(), LOCK_EX)) != 0)
        throw systemError(fmt::format("cannot lock {}", path.string()));
    return file;
}

std::optional<std::string> tryReadFile(const fs::path& path)
{
    const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    return file ? file.readRest() : std::nullopt;
}

std::string readFile(const fs::path& path)
{
    auto contents = tryReadFile(path);
    if (!contents)
        throw systemError(fmt::format("cannot read {}", path.string()), ExitStatus::BadInput);
    return std::move(*contents);
}

std::string readTextFile(const fs::path& path)
{
    constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
    auto text = readFile(path);
    if (text.find('\0') != std::string::npos)
        throw badInput("{} is not UTF-8 text; if it is UTF-16, save it again as UTF-8", path.string());
    if (text.starts_with(byteOrderMark))
        text.erase(0, byteOrderMark.size());
    // A carriage return that no line feed follows ends a line by itself.
    char following = 0;
    for (char& c : std::views::reverse(text)) {
        if (c != '\r')
            following = c;
        else if (following != '\n')
            c = '\n';
    }
    return text;
}

void StagedFile::Remove::operator()(const fs::path* path) const
{
    unlink(path->c_str());
    delete path;
}

StagedFile::StagedFile(fs::path target)
    : m_target(std::move(target))
{
    // A link is followed, and a stream such as /dev/stdout is written to, since renaming would replace either.
    std::error_code ignored;
    if (fs::is_other(m_target, ignored)) {
        m_file = FileDescriptor::open(m_target, O_WRONLY | O_APPEND);
        return;
    }
    if (fs::is_symlink(m_target, ignored))
        m_target = fs::weakly_canonical(m_target);
    m_staging.reset(new fs::path(m_target.parent_path() / fmt::format(".gpuleash-{}-{}", getpid(), ++stagedCount)));

    // A file without a name vanishes if we are killed. Not every file system has them.
    const auto folder = m_target.parent_path() / ".";
    m_file = FileDescriptor(open(folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666));
    if (!m_file)
        m_file = FileDescriptor(open(m_staging->c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (!m_file)
        throw systemError(fmt::format("cannot write {}", m_target.string()));
}

void StagedFile::write(std::string_view bytes)
{
    if (!m_file.write(bytes))
        throw systemError(fmt::format("cannot write {}", m_target.string()));
}

void StagedFile::commit()
{
    if (!m_staging)
        return;
    const auto replace = [&] {
        struct stat status{};
        if (fstat(m_file.number(), &status) != 0 || fdatasync(m_file.number()) != 0)
            return false;
        if (status.st_nlink == 0 && giveName(m_file, m_target))
            return true;
        if (status.st_nlink == 0)
            unlink(m_staging->c_str());
        return (status.st_nlink > 0 || giveName(m_file, *m_staging))
            && rename(m_staging->c_str(), m_target.c_str()) == 0;
    };
    if (!replace())
        throw systemError(fmt::format("cannot write {}", m_target.string()));
}

void replaceFile(const fs::path& path, std::string_view contents)
{
    StagedFile file(path);
    file.write(contents);
    file.commit();
}

} // namespace leash
