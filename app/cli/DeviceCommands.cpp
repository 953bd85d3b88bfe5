#include "app/cli/Commands.h"
#include "app/cli/Terminal.h"
#include "core/base/Text.h"
#include "core/device/DeviceInfo.h"
#include "core/job/Examples.h"
#include "core/telemetry/Card.h"

namespace leash::cli {
namespace {

ExitStatus showOrSetJobCap(Board& board, JobId id, const CapOptions& options)
{
    Jobs jobs(board);
    if (options.cap && !jobs.setCap(id, Cap::parse(*options.cap)))
        throw badInput("job {} has already ended", numberOf(id));
    const auto cap = jobs.view(id).cap;
    if (options.json)
        fmt::print("{}\n", dump({{"id", numberOf(id)}, {"cap_percent", cap.percent()}}, 2));
    else
        fmt::print("job {}: cap {}\n", numberOf(id), cap.text());
    return ExitStatus::Done;
}

} // namespace

ExitStatus showOrSetCap(const CapOptions& options)
{
    Board board;
    if (options.job)
        return showOrSetJobCap(board, JobId{*options.job}, options);

    // Listing devices takes a while, and the cap should not wait for it.
    const auto cap = options.cap ? std::optional(Cap::parse(*options.cap)) : std::nullopt;
    if (cap && !options.device) {
        board.setCap(std::nullopt, *cap);
        if (!options.json) {
            fmt::print("all devices: cap {}\n", cap->text());
            return ExitStatus::Done;
        }
    }
    auto devices = listDevices();
    if (options.device)
        devices = {DeviceInfo(chooseDevice(devices, options.device))};
    if (cap && options.device)
        board.setCap(devices[0].key(), *cap);

    auto json = Json::array();
    for (const auto& device : devices) {
        json.push_back({{"index", device.index},
                        {"name", device.name},
                        {"pci", device.pci},
                        {"cap_percent", board.cap(device.key()).percent()}});
        if (!options.json)
            fmt::print("{}: cap {}\n", printable(device.name), board.cap(device.key()).text());
    }
    if (options.json)
        fmt::print("{}\n", dump({{"devices", json}}, 2));
    return ExitStatus::Done;
}

ExitStatus showDevices(bool asJson)
{
    const auto devices = listDevices();
    const auto cards = findCards();
    const Board board;

    auto json = Json::array();
    std::vector<Row> rows{{"INDEX", "NAME", "TYPE", "PLATFORM", "PCI", "MEMORY", "CAP", "TELEMETRY"}};
    for (const auto& device : devices) {
        const auto card = std::ranges::find(cards, device.key(), &Card::key);
        const auto source = card == cards.end() ? std::nullopt : std::optional(card->source);
        const auto cap = board.cap(device.key());
        auto& entry = json.emplace_back(device);
        entry.update({{"telemetry", source},
                      {"cap_percent", cap.percent()},
                      {"default", &device == &chooseDevice(devices, std::nullopt)}});
        rows.push_back({std::to_string(device.index), device.name, entry["type"], device.platform,
                        device.pci.value_or("-"), formatBytes(device.memoryBytes), cap.text(),
                        source.value_or("none")});
    }
    if (asJson)
        fmt::print("{}\n", dump({{"devices", json}}, 2));
    else
        fmt::print("{}",
                   devices.empty()
                       ? "There is no OpenCL device. Install your GPU's OpenCL driver, or PoCL to use the CPU.\n"
                       : tableOf(rows));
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
