#include "core/programs/link/Journal.h"

#include "core/base/Text.h"

#include <fcntl.h>
#include <unistd.h>

namespace leash {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JournalEntry, device, deviceKey, slice, usedHostClock, kernels, notes, findings,
                                   sources, checks, profiles, buildBegun, buildEnded, builds)

namespace {

/// Begins each entry, so that the next one can be found after one that a full disk has cut short.
constexpr std::string_view entryMark = "\xC1gpuleash ";

std::optional<JournalEntry> entryOf(std::string_view bytes)
try {
    return Json::from_msgpack(bytes).get<JournalEntry>();
} catch (const std::exception&) {
    return std::nullopt;
}

} // namespace

Journal::Journal(const fs::path& path)
    : m_file(FileDescriptor::open(path, O_RDWR | O_CREAT | O_TRUNC))
{
}

void Journal::append(const fs::path& path, const JournalEntry& entry)
{
    // One write, so that entries of several processes cannot mingle.
    const auto bytes = pack(entry);
    FileDescriptor(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC))
        .write(fmt::format("{}{}\n{}", entryMark, bytes.size(), bytes));
}

std::vector<JournalEntry> Journal::read()
{
    m_unread += m_file.readRest().value_or("");
    // It is in memory, and can hold whole sources.
    if (!m_unread.empty())
        fallocate(m_file.number(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, lseek(m_file.number(), 0, SEEK_CUR));
    std::vector<JournalEntry> entries;
    std::string_view rest = m_unread;
    for (auto mark = rest.find(entryMark); mark != std::string_view::npos; mark = rest.find(entryMark)) {
        const auto start = mark + entryMark.size();
        const auto next = rest.find(entryMark, start);
        const auto text = rest.substr(start, next - start);
        const auto line = text.find('\n');
        const auto size =
            line == std::string_view::npos ? std::nullopt : parseNumber<std::size_t>(text.substr(0, line));
        const bool isWhole = size && *size < text.size() - line;
        if (!isWhole && next == std::string_view::npos)
            break;
        if (auto entry = isWhole ? entryOf(text.substr(line + 1, *size)) : std::nullopt)
            entries.push_back(std::move(*entry));
        rest.remove_prefix(isWhole ? start + line + 1 + *size : next);
    }
    m_unread = std::string(rest);
    return entries;
}

} // namespace leash
