#include "core/kernel/model/Tokens.h"

#include <algorithm>
#include <cctype>

namespace leash {
namespace {

bool isWordCharacter(unsigned char c)
{
    return std::isalnum(c) || c == '_';
}

} // namespace

std::size_t endOfLine(std::string_view text)
{
    auto end = text.find('\n');
    while (end != std::string_view::npos
           && (text.substr(0, end).ends_with('\\') || text.substr(0, end).ends_with("\\\r")))
        end = text.find('\n', end + 1);
    return std::min(end, text.size());
}

std::string_view firstToken(std::string_view text)
{
    if (text.starts_with("//"))
        return text.substr(0, endOfLine(text));
    if (text.starts_with("/*"))
        return text.substr(0, std::min(text.find("*/", 2), text.size()) + 2);
    std::size_t end = 1;
    if (text[0] == '"' || text[0] == '\'') {
        while (end < text.size() && text[end] != text[0] && text[end] != '\n')
            end += text[end] == '\\' ? 2 : 1;
        return text.substr(0, end + 1);
    }
    while (isWordCharacter(text[0]) && end < text.size() && isWordCharacter(text[end]))
        ++end;
    return text.substr(0, end);
}

} // namespace leash
