#include "core/base/Cache.h"

#include "core/base/Error.h"
#include "core/base/Folders.h"

#include <map>
#include <utime.h>

namespace leash::cache {
namespace {

constexpr std::uintmax_t mostBytes = 512 << 20;

std::size_t hashOf(std::string_view bytes)
{
    return std::hash<std::string_view>{}(bytes);
}

fs::path entryFor(std::string_view key)
{
    return folders::cache() / "answers" / fmt::format("{:016x}", hashOf(key));
}

/// An entry holds its whole key and a checksum, since a wrong answer here would be a wrong kernel.
std::string sealOf(std::string_view value)
{
    return fmt::format("{:016x}", hashOf(value));
}

void forgetLeastUsed(const fs::path& folder)
{
    std::multimap<fs::file_time_type, fs::directory_entry, std::greater<>> newestFirst;
    for (const auto& entry : fs::directory_iterator(folder))
        newestFirst.emplace(entry.last_write_time(), entry);
    std::uintmax_t bytes = 0;
    for (const auto& [used, entry] : newestFirst) {
        bytes += entry.file_size();
        if (bytes > mostBytes)
            fs::remove(entry);
    }
}

} // namespace

std::string digest(std::string_view bytes)
{
    return fmt::format("{} {:x} {:x}", bytes.size(), hashOf(bytes), hashOf(bytes.substr(bytes.size() / 3)));
}

std::optional<std::string> find(std::string_view key)
try {
    const auto path = entryFor(key);
    const auto entry = tryReadFile(path).value_or("");
    const auto start = key.size() + sealOf("").size();
    if (entry.size() < start || !entry.starts_with(std::string(key) + sealOf(std::string_view(entry).substr(start))))
        return std::nullopt;
    utime(path.c_str(), nullptr);
    return entry.substr(start);
} catch (const std::runtime_error&) {
    return std::nullopt;
}

void store(std::string_view key, std::string_view value)
try {
    const auto path = entryFor(key);
    fs::create_directories(path.parent_path());
    replaceFile(path, fmt::format("{}{}{}", key, sealOf(value), value));
    // Now and then is enough.
    if (hashOf(key) % 32 == 0)
        forgetLeastUsed(path.parent_path());
} catch (const std::runtime_error&) { // NOLINT(bugprone-empty-catch)
}

} // namespace leash::cache
