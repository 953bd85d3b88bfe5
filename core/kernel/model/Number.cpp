#include "core/kernel/model/Number.h"

#include "core/base/Text.h"
#include "core/kernel/model/WithType.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

namespace leash {
namespace {

bool isWhole(Number number)
{
    return number >= -0x1p63L && number < 0x1p64L && number == std::floor(number);
}

} // namespace

Number loadNumber(Scalar scalar, const char* bytes)
{
    return withType(scalar, [&](auto value) {
        std::memcpy(&value, bytes, sizeof value);
        return static_cast<Number>(value);
    });
}

void storeNumber(Scalar scalar, Number number, char* bytes)
{
    withType(scalar, [&]<class T>(T value) {
        if constexpr (!std::is_integral_v<T>)
            value = static_cast<T>(number);
        else if (scalar == Scalar::Bool)
            value = number != 0;
        else if (number >= -0x1p63L && number < 0x1p64L)
            value = number < 0 ? static_cast<T>(static_cast<std::int64_t>(number))
                               : static_cast<T>(static_cast<std::uint64_t>(number));
        std::memcpy(bytes, &value, sizeof value);
    });
}

Number asStored(Scalar scalar, Number number)
{
    std::array<char, 8> bytes{};
    storeNumber(scalar, number, bytes.data());
    return loadNumber(scalar, bytes.data());
}

bool fits(Scalar scalar, Number number)
{
    const auto stored = asStored(scalar, number);
    return isFloating(scalar) ? std::isinf(stored) == std::isinf(number) : stored == number;
}

std::optional<Number> readNumber(std::string_view text)
{
    if (text.starts_with('+') && !text.starts_with("+-"))
        text.remove_prefix(1);
    if (text.starts_with("0x")) {
        std::uint64_t bits = 0;
        const auto [end, error] = std::from_chars(text.begin() + 2, text.end(), bits, 16);
        return error == std::errc{} && end == text.end() ? std::optional<Number>(bits) : std::nullopt;
    }
    // A spreadsheet writes "7.00" for 7, and a double would round a long one.
    const auto last = text.find_last_not_of('0');
    const auto digits = last != std::string_view::npos && text[last] == '.' ? text.substr(0, last) : text;
    if (const auto natural = parseNumber<std::uint64_t>(digits))
        return *natural;
    if (const auto integer = parseNumber<std::int64_t>(digits); integer && *integer != 0)
        return *integer;
    return parseNumber<double>(text);
}

std::string formatNumber(Scalar scalar, Number number)
{
    if (scalar == Scalar::Double)
        return fmt::format("{}", static_cast<double>(number));
    return isFloating(scalar) ? fmt::format("{}", static_cast<float>(number)) : formatNumber(number);
}

std::string formatNumber(Number number)
{
    if (!isWhole(number))
        return formatNumber(Scalar::Double, number);
    return number < 0 ? std::to_string(static_cast<std::int64_t>(number))
                      : std::to_string(static_cast<std::uint64_t>(number));
}

} // namespace leash
