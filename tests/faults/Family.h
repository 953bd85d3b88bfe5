#pragma once

#include "core/base/Files.h"
#include "core/base/Text.h"

#include <map>
#include <sys/prctl.h>
#include <unistd.h>

namespace leash::test {

/// From now on the workers that we cause stay our descendants, although they leave their parents.
inline void adoptOrphans()
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/// The names of our living descendants, cut to 15 characters, by their ids.
inline std::map<int, std::string> descendants()
{
    std::multimap<int, std::pair<int, std::string>> children;
    for (const fs::path& folder : fs::directory_iterator("/proc")) {
        const auto pid = parseNumber<int>(folder.filename().string());
        const auto status = pid ? tryReadFile(folder / "stat").value_or("") : "";
        const auto open = status.find('(') + 1;
        const auto close = status.rfind(')');
        if (const auto fields = split(std::string_view(status).substr(close + 1), ' ');
            fields.size() > 2 && fields[1] != "Z")
            children.insert({parseNumber<int>(fields[2]).value_or(0), {*pid, status.substr(open, close - open)}});
    }
    std::map<int, std::string> found;
    for (std::vector parents{getpid()}; !parents.empty();) {
        auto [child, end] = children.equal_range(parents.back());
        for (parents.pop_back(); child != end; ++child)
            parents.push_back(found.insert(child->second).first->first);
    }
    return found;
}

} // namespace leash::test
