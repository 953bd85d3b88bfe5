#include "tests/bench/Bench.h"

#include "core/base/Folders.h"

#include <thread>

namespace leash::bench {
namespace {

std::string pathOf(const std::string& job)
{
    return folders::data() / "bench" / (job + ".toml");
}

} // namespace

Bench::Bench(const std::optional<std::string>& device)
    : m_device(chooseDevice(listDevices(), device))
{
    m_board.setCap(std::nullopt, Cap::off());
}

Json Bench::run(const std::string& job, const Words& options) const
{
    const auto outcome = m_sandbox.job(pathOf(job), withDevice(options));
    if (outcome.status != 0)
        throw std::runtime_error(outcome.errors);
    return outcome.report;
}

std::string Bench::start(const std::string& job, const Words& options) const
{
    auto id = Sandbox::detach(pathOf(job), withDevice(options));
    Sandbox::awaitDispatching(id);
    std::this_thread::sleep_for(300ms);
    return id;
}

std::string Bench::startLongChain(const Words& options) const
{
    return start("sine-chain", Words{"--set", "rounds=4000000000"} + options);
}

void Bench::stopAll()
{
    Sandbox::gpuleash({"cancel", "--all"});
    Sandbox::gpuleash({"wait", "--all"});
}

Reading Bench::read()
{
    if (!m_telemetry)
        m_telemetry.emplace(m_board);
    const auto samples = m_telemetry->sample(Clock::now(), std::set{m_device.key()});
    if (samples.empty())
        throw std::runtime_error("the device has no telemetry");
    return samples.front().reading;
}

double Bench::loadOver(Duration duration)
{
    read();
    double sum = 0;
    int samples = 0;
    for (const auto end = Clock::now() + duration; Clock::now() < end; ++samples) {
        std::this_thread::sleep_for(100ms);
        sum += read().busyPercent.value_or(0);
    }
    return sum / samples;
}

Words Bench::withDevice(const Words& options) const
{
    return Words{"--device", std::to_string(m_device.index)} + options;
}

} // namespace leash::bench
