#include "core/kernel/findings/AllowComments.h"

#include "core/base/Files.h"
#include "core/base/Text.h"

#include <algorithm>

namespace leash {
namespace {

std::string textOf(const std::string& file, const ToolRequest& source)
{
    if (file == source.path)
        return source.source;
    for (const auto& [name, text] : source.headers) {
        if (file.ends_with('/' + name))
            return text;
    }
    return tryReadFile(file).value_or("");
}

bool allows(std::string_view line, std::string_view id)
{
    constexpr std::string_view opening = "gpuleash: allow ";
    const auto at = line.find(opening);
    return at != std::string_view::npos && line.find(id, at) != std::string_view::npos;
}

bool isComment(std::string_view line)
{
    return trimmed(line).starts_with("//") || trimmed(line).starts_with("/*");
}

} // namespace

void dropSilenced(std::vector<Finding>& findings, const ToolRequest& source)
{
    std::erase_if(findings, [&](const Finding& finding) {
        const auto& [file, line] = finding.remark.where;
        const auto text = textOf(file, source);
        const auto lines = split(text, '\n');
        if (line == 0 || line > lines.size())
            return false;
        return allows(lines[line - 1], finding.id)
            || (line > 1 && isComment(lines[line - 2]) && allows(lines[line - 2], finding.id));
    });
}

} // namespace leash
