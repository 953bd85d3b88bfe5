#pragma once

#include "core/base/Files.h"

/// Copies of what has been typed and not saved, in the state folder, so that it outlives the window.
namespace leash::ui::unsaved {

struct Copy {
    std::string text;
    std::string base; // a digest of the file that it was typed over
};

/// Copies that earlier releases have left are named by it, so it cannot change.
std::string digest(std::string_view bytes);

fs::path placeFor(const fs::path& file);

std::optional<Copy> find(const fs::path& place);
void store(const fs::path& place, const Copy& copy);

} // namespace leash::ui::unsaved
