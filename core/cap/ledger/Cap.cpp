#include "core/cap/ledger/Cap.h"

#include "core/base/Error.h"
#include "core/base/Text.h"

namespace leash {

Cap Cap::parse(std::string_view text)
{
    const auto word = lowercase(trimmed(text));
    if (word == "off")
        return off();
    if (word == "auto")
        return automatic();

    const auto digits = std::string_view(word).substr(0, word.size() - (word.ends_with('%') ? 1 : 0));
    const auto percent = parseNumber<double>(trimmed(digits));
    if (!percent || !(*percent >= 1 && *percent <= 100))
        throw badInput("'{}' is not a cap; give a percentage from 1 to 100, off or auto", text);
    return Cap(*percent);
}

std::string Cap::text() const
{
    return percent() < 100 ? word() + " %" : word();
}

std::string Cap::word() const
{
    return isOff() ? "off" : isAuto() ? "auto" : fmt::format("{:g}", m_percent);
}

} // namespace leash
