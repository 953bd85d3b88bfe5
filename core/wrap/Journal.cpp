#include "core/wrap/Journal.h"

#include "core/base/Text.h"

#include <fcntl.h>
#include <unistd.h>

namespace leash {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JournalEntry, device, slice, usedHostClock, kernels, notes, findings, checks,
                                   buildBegun, buildEnded, builds)

Journal::Journal(const fs::path& path)
    : m_file(FileDescriptor::open(path, O_RDWR | O_CREAT | O_TRUNC))
{
}

void Journal::append(const fs::path& path, const JournalEntry& entry)
{
    // One write, so that entries of several processes cannot mingle.
    const auto bytes = pack(entry);
    FileDescriptor(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC))
        .write(fmt::format("{}\n{}", bytes.size(), bytes));
}

std::vector<JournalEntry> Journal::read()
{
    m_unread += m_file.readRest().value_or("");
    // It is in memory, and can hold whole sources.
    if (!m_unread.empty())
        fallocate(m_file.number(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, lseek(m_file.number(), 0, SEEK_CUR));
    std::vector<JournalEntry> entries;
    std::string_view rest = m_unread;
    for (auto line = rest.find('\n'); line != std::string_view::npos; line = rest.find('\n')) {
        const auto size = parseNumber<std::size_t>(rest.substr(0, line)).value_or(0);
        if (rest.size() - line <= size)
            break;
        // A full disk can cut an entry short.
        if (const auto json = Json::from_msgpack(rest.substr(line + 1, size), true, false); json.is_object())
            entries.push_back(json);
        rest.remove_prefix(line + 1 + size);
    }
    m_unread = std::string(rest);
    return entries;
}

} // namespace leash
