#include "app/cli/Commands.h"
#include "app/cli/Terminal.h"
#include "core/base/DeviceInfo.h"
#include "core/base/Text.h"
#include "core/cap/board/CapJson.h"
#include "core/jobs/file/Examples.h"
#include "core/monitor/sensors/Telemetry.h"

namespace leash::cli {

ExitStatus showDevices(bool asJson)
{
    const auto devices = listDevices();
    const Board board;
    const auto cards = Telemetry(board).cards();

    auto json = Json::array();
    std::vector<Row> rows{{"INDEX", "NAME", "TYPE", "PLATFORM", "PCI", "MEMORY", "CAP", "TELEMETRY", "APIS"}};
    for (const auto& device : devices) {
        const auto card = std::ranges::find(cards, device.key(), &CardInfo::key);
        const auto source = card == cards.end() ? std::nullopt : std::optional(card->source);
        const auto ledger = board.ledgerOf(device.key());
        auto& entry = json.emplace_back(device);
        entry.update({{"telemetry", source}, {"default", &device == &chooseDevice(devices, std::nullopt)}});
        entry.update(capKeys(ledger.cap(), ledger.capInForce(Clock::now())));
        rows.push_back({std::to_string(device.index), device.name, entry["type"], device.platform,
                        device.pci.value_or("-"), formatBytes(device.memoryBytes), ledger.cap().text(),
                        source.value_or("none"),
                        fmt::format("{}", fmt::join(entry["apis"].get<std::vector<std::string>>(), ","))});
    }
    if (asJson)
        fmt::print("{}\n", dump({{"devices", json}}, 2));
    else if (!devices.empty())
        fmt::print("{}", tableOf(rows));
    if (!asJson && std::ranges::none_of(devices, &DeviceInfo::runsJobFiles))
        fmt::print(
            "There is no OpenCL device. For job files, install your GPU's OpenCL driver, or PoCL to use the CPU.\n");
    return ExitStatus::Done;
}

ExitStatus showExamples()
{
    std::vector<Row> rows{{"NAME", "WHAT IT DOES"}};
    for (const auto& example : examples())
        rows.push_back({example.name, example.summary});
    fmt::print("{}", tableOf(rows));
    return ExitStatus::Done;
}

} // namespace leash::cli
