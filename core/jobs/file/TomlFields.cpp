#include "core/jobs/file/TomlFields.h"

namespace leash {

Name readName(const TomlField& field)
{
    if (const auto* text = field.node.as_string())
        return {text->get(), field.place()};
    throw field.error("this must be text in quotes");
}

bool readFlag(const TomlField& field)
{
    if (const auto flag = field.node.value<bool>())
        return *flag;
    throw field.error("this must be true or false, without quotes");
}

Amount readAmount(const TomlField& field)
{
    if (const auto* integer = field.node.as_integer())
        return {static_cast<Number>(integer->get()), field.place()};
    if (const auto* real = field.node.as_floating_point())
        return {real->get(), field.place()};
    if (const auto* truth = field.node.as_boolean())
        return {static_cast<Number>(truth->get()), field.place()};
    if (const auto* expression = field.node.as_string())
        return {expression->get(), field.place()};
    throw field.error("this must be a number, or an expression in quotes");
}

Amounts readAmounts(const TomlField& field)
{
    const auto* list = field.node.as_array();
    if (!list)
        return {{readAmount(field)}, field.place()};
    Amounts amounts{{}, field.place()};
    for (const auto& element : *list)
        std::ranges::move(readAmounts({element, field.key}).value, std::back_inserter(amounts.value));
    return amounts;
}

std::string inlineText(const TomlField& field)
{
    std::vector<std::string> parts;
    if (field.node.is_table()) {
        for (const auto& [name, part] : TomlFields(field).all())
            parts.push_back(fmt::format("{} = {}", name, inlineText(part)));
        return fmt::format("{{ {} }}", fmt::join(parts, ", "));
    }
    if (const auto* list = field.node.as_array()) {
        for (const auto& element : *list)
            parts.push_back(inlineText({element, field.key}));
        return fmt::format("[{}]", fmt::join(parts, ", "));
    }
    if (const auto* real = field.node.as_floating_point())
        return fmt::format("{}", real->get());
    std::ostringstream text;
    text << toml::toml_formatter(
        field.node, toml::format_flags::allow_unicode_strings | toml::format_flags::allow_hexadecimal_integers);
    return text.str();
}

void checkDepthOfKeys(std::string_view text, const std::string& place)
{
    constexpr std::size_t deepestKey = 256;
    std::size_t dots = 0;
    char previous = 0;
    for (const char c : text) {
        dots = c == '\n' || c == '=' || c == ',' ? 0 : dots + (c == '.' && previous != '.');
        previous = c;
        if (dots >= deepestKey)
            throw badInput("{}: a key has more than {} parts", place, deepestKey);
    }
}

} // namespace leash
