#pragma once

#include "core/base/DeviceInfo.h"
#include "core/cap/board/DispatchFeed.h"
#include "core/monitor/sensors/Telemetry.h"
#include "tests/support/Sandbox.h"

namespace leash::bench {

using test::Sandbox;
using Words = Sandbox::Words;
using test::operator+;

/// What every benchmark starts from: XDG folders of its own, with the device cap off.
class Bench {
public:
    explicit Bench(const std::optional<std::string>& device);

    const Sandbox& sandbox() const { return m_sandbox; }
    const DeviceInfo& device() const { return m_device; }
    Board& board() { return m_board; }

    /// Runs one of the jobs in tests/bench/jobs, which must succeed, and returns its report.
    Json run(const std::string& job, const Words& options = {}) const;

    /// Starts a job, and returns once it is at full speed.
    std::string start(const std::string& job, const Words& options = {}) const;

    /// A sine chain that outlasts any benchmark.
    std::string startLongChain(const Words& options = {}) const;
    static void stopAll();

    /// The device's own readings.
    Reading read();

    /// The mean of the device's own load figure from now on, in percent.
    double loadOver(Duration duration);

private:
    Words withDevice(const Words& options) const;

    Sandbox m_sandbox;
    DeviceInfo m_device;
    Board m_board;
    std::optional<Telemetry> m_telemetry;
};

template <class T>
T quantileOf(std::vector<T> values, double fraction)
{
    std::ranges::sort(values);
    return values.at(
        std::min(static_cast<std::size_t>(fraction * static_cast<double>(values.size())), values.size() - 1));
}

void measureWrapping(unsigned runs);
void measureWrappedAuto(Bench& bench);
void measureWrappedShares(Bench& bench);
void measureCutting(Bench& bench, const std::vector<std::string>& jobs, unsigned runs);
void measureCaps(Bench& bench);
void measureCapChanges(Bench& bench);
void measureHostCpu(Bench& bench);
void measureCancelling(Bench& bench);
void measureNeighbour(Bench& bench);

/// For the benchmarks of other people's programs: the neighbour draws alone, and again for each line of the input.
void drawOnRequest();

void measureAuto(Bench& bench);
void measureCeilings(Bench& bench);
void measureSampling(Bench& bench);

} // namespace leash::bench
