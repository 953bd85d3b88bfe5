#include "core/cutting/sizing/CutOptions.h"

#include "core/base/Error.h"

namespace leash {

void CutOptions::setSlice(std::string_view text)
{
    constexpr Duration longest = 500ms;
    finest = text == "min";
    slice = finest ? std::nullopt : std::optional(parseDuration(text));
    if (slice > longest)
        throw badInput("dispatches that long can trip the GPU's watchdog; give at most {}", formatDuration(longest));
}

} // namespace leash
