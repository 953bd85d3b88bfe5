#include "core/kernel/model/LocalSize.h"

namespace leash {

std::uint64_t largestDivisor(std::uint64_t number, std::uint64_t limit)
{
    auto divisor = std::max<std::uint64_t>(std::min(number, limit), 1);
    while (number % divisor != 0)
        --divisor;
    return divisor;
}

Size3 chooseLocal(const Size3& global, const DeviceInfo& device, std::uint64_t mostItems)
{
    constexpr std::uint64_t usualGroup = 256;
    constexpr std::uint64_t usualWave = 32;

    auto room = std::min(mostItems, usualGroup);
    Size3 local{1, 1, 1};
    for (std::size_t d = 0; d < local.size(); ++d) {
        const auto limit = std::min(room, device.largestGroupSides.at(d));
        const bool fillsWaves = d == 0 && global[0] % usualWave == 0 && limit >= usualWave;
        local.at(d) = fillsWaves ? usualWave * largestDivisor(global[0] / usualWave, limit / usualWave)
                                 : largestDivisor(global.at(d), limit);
        room /= local.at(d);
    }
    return local;
}

} // namespace leash
