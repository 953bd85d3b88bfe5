#include "ui/editor/Unsaved.h"

#include "core/base/Folders.h"

#include <fmt/format.h>

namespace leash::ui::unsaved {

std::string digest(std::string_view bytes)
{
    const std::hash<std::string_view> hash;
    return fmt::format("{} {:x} {:x}", bytes.size(), hash(bytes), hash(bytes.substr(bytes.size() / 3)));
}

fs::path placeFor(const fs::path& file)
{
    return folders::state() / "unsaved" / (file.filename().string().substr(0, 100) + ' ' + digest(file.string()));
}

// A copy is plain text under one line for its base, so that people can read it too.

std::optional<Copy> find(const fs::path& place)
{
    const auto contents = tryReadFile(place);
    const auto end = contents ? contents->find('\n') : std::string::npos;
    if (end == std::string::npos)
        return std::nullopt;
    return Copy{contents->substr(end + 1), contents->substr(0, end)};
}

void store(const fs::path& place, const Copy& copy)
{
    fs::create_directories(place.parent_path());
    replaceFile(place, copy.base + '\n' + copy.text);
}

} // namespace leash::ui::unsaved
