#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace leash {

/// Without white space or NULs at either end.
std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string lowercase(std::string_view text);

/// The number that is the whole of `text`, if there is one.
template <class Number>
std::optional<Number> parseNumber(std::string_view text)
{
    Number number{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

/// "1,048,576".
std::string formatCount(std::uint64_t count);

/// "1 dispatch", "2,000 dispatches".
std::string formatCount(std::uint64_t count, std::string_view one, std::string_view many);

/// "640 MiB", "15.9 GiB".
std::string formatBytes(std::uint64_t bytes);

/// One word that a POSIX shell reads back as `word`.
std::string shellQuoted(std::string_view word);

/// Splits at white space, except inside quotes or after a backslash.
std::vector<std::string> splitWords(std::string_view line);

} // namespace leash
