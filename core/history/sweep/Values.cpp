#include "core/history/sweep/Values.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

#include <algorithm>
#include <cmath>

namespace leash::sweep {
namespace {

/// Lets a range end on a value that rounding has put just beyond it.
constexpr double slack = 1e-9;

std::vector<std::string_view> itemsOf(std::string_view text)
{
    std::vector<std::string_view> items;
    int depth = 0;
    char quote = 0;
    std::size_t begin = 0;
    for (std::size_t end = 0; end < text.size(); ++end) {
        const char c = text[end];
        if (quote || c == '"' || c == '\'') {
            quote = !quote ? c : c == quote ? '\0' : quote;
        } else if (c == ',' && depth == 0) {
            items.push_back(trimmed(text.substr(begin, end - begin)));
            begin = end + 1;
        } else {
            depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
        }
    }
    if (quote || depth != 0)
        throw badInput("'{}' has a bracket or a quote that is not closed", text);
    items.push_back(trimmed(text.substr(begin)));
    return items;
}

Error tooMany()
{
    return badInput("a sweep takes at most {} values", mostValues);
}

std::vector<std::string> rangeOf(std::string item)
{
    const auto written = item;
    std::erase_if(item, [](char c) { return c == '_' || c == ' '; });
    const std::string_view text = item;
    const auto dots = text.find("..");
    const auto first = parseNumber<double>(text.substr(0, dots)).value_or(NAN);
    double last = 0;
    const auto [rest, error] = std::from_chars(text.begin() + dots + 2, text.end(), last);
    const bool adds = rest != text.end() && *rest == '+';
    const auto step = rest == text.end()       ? 2.0
        : adds || *rest == 'x' || *rest == '*' ? parseNumber<double>({rest + 1, text.end()}).value_or(NAN)
                                               : NAN;
    if (error != std::errc{} || !std::isfinite(first + last + step))
        throw badInput("'{}' is not a range; write 32..1024 to double, 1..1000x10 to multiply, or 0..100+25 to add",
                       written);
    if (last < first)
        throw badInput("'{}' runs backwards; put the smaller number first", written);
    if (adds ? step <= 0 : step <= 1 || first <= 0)
        throw badInput("'{}' would never end; add a step above 0, as in 0..100+25, or multiply a number above 0 by "
                       "more than 1",
                       written);

    // A macro that was written as 1.0 must not turn into an integer.
    const bool isReal = text.substr(0, dots).find('.') != std::string::npos;
    std::vector<std::string> values;
    for (int index = 0;; ++index) {
        auto value = adds ? first + index * step : first * std::pow(step, index);
        if (value > last + slack * (adds ? step : last))
            return values;
        if (values.size() == mostValues)
            throw tooMany();
        value = adds && std::abs(value) < slack * step ? 0 : value;
        const bool isWhole = value == std::round(value) && std::abs(value) <= 0x1p63;
        auto& word = values.emplace_back(isWhole ? fmt::format("{:.0f}", value) : fmt::format("{:.12g}", value));
        word += isReal && word.find_first_of(".e") == std::string::npos ? ".0" : "";
    }
}

} // namespace

std::vector<std::string> parseValues(std::string_view text)
{
    std::vector<std::string> values;
    for (const auto item : itemsOf(text)) {
        if (item.empty())
            throw badInput("a value is missing; write them as in 1,2,4 or 32..1024");
        const bool isRange = item.find("..") != std::string::npos && item.find_first_of("{[\"'/") == std::string::npos;
        for (auto& value : isRange ? rangeOf(std::string(item)) : std::vector{std::string(item)}) {
            if (std::ranges::count(values, value) == 0)
                values.push_back(std::move(value));
        }
        if (values.size() > mostValues)
            throw tooMany();
    }
    return values;
}

} // namespace leash::sweep
