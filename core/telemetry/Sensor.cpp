#include "core/telemetry/Sensor.h"

namespace leash {

void Reading::fillGapsFrom(const Reading& other)
{
    const auto fill = [&](auto member) {
        if (!(this->*member))
            this->*member = other.*member;
    };
    fill(&Reading::busyPercent);
    fill(&Reading::vramUsedBytes);
    fill(&Reading::vramTotalBytes);
    fill(&Reading::powerW);
    fill(&Reading::clockMhz);
    fill(&Reading::fanRpm);
    if (temperaturesC.empty())
        temperaturesC = other.temperaturesC;
}

std::optional<double> Reading::temperatureC() const
{
    if (const auto edge = temperaturesC.find("edge"); edge != temperaturesC.end())
        return edge->second;
    return temperaturesC.empty() ? std::nullopt : std::optional(temperaturesC.begin()->second);
}

} // namespace leash
