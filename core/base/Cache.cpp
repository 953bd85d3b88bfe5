#include "core/base/Cache.h"

#include "core/base/Error.h"
#include "core/base/Folders.h"

#include <map>
#include <utime.h>

// Inlined, so that the layer cannot meet a copy that the wrapped program has brought.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace leash::cache {
namespace {

constexpr std::uintmax_t mostBytes = 512 << 20;

fs::path entryFor(std::string_view key)
{
    return folders::cache() / "answers" / digest(key);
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
    const auto hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::optional<std::string> find(std::string_view key)
try {
    const auto path = entryFor(key);
    const auto entry = tryReadFile(path).value_or("");
    // An entry begins with a checksum, since a wrong answer here would be a wrong kernel.
    auto value = entry.substr(std::min(entry.size(), digest("").size()));
    if (!entry.starts_with(digest(value)))
        return std::nullopt;
    utime(path.c_str(), nullptr);
    return value;
} catch (const std::runtime_error&) {
    return std::nullopt;
}

void store(std::string_view key, std::string_view value)
try {
    const auto path = entryFor(key);
    fs::create_directories(path.parent_path());
    replaceFile(path, digest(value).append(value));
    // Now and then is enough.
    if (path.filename() < "08")
        forgetLeastUsed(path.parent_path());
} catch (const std::runtime_error&) { // NOLINT(bugprone-empty-catch)
}

} // namespace leash::cache
