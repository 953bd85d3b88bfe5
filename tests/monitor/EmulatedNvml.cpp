#include "tests/monitor/Emulated.h"

#include <cstring>
#include <utility>

leash::test::EmulatedNvml leash::test::emulatedNvml;

namespace {

auto& nvml = leash::test::emulatedNvml;

/// Writes at a byte offset of NVML's own structures, so that a mistake in our copies of them shows.
template <class T>
int put(void* out, std::size_t offset, T value)
{
    ++nvml.calls;
    std::memcpy(static_cast<char*>(out) + offset, &value, sizeof value);
    return 0;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
// clang-format off
extern "C" {
int nvmlInit_v2() { return ++nvml.calls, ++nvml.sessions, 0; }
int nvmlShutdown() { return --nvml.sessions, 0; }
int nvmlDeviceGetCount_v2(void* count) { return put(count, 0, nvml.cards); }
int nvmlDeviceGetHandleByIndex_v2(unsigned, void* device) { return put(device, 0, 1ULL); }
int nvmlDeviceGetHandleByPciBusId_v2(const char*, void* device) { return put(device, 0, 1ULL); }
int nvmlDeviceGetPciInfo_v3(void*, void* pci) { return put(pci, 20, 0xcb); }
int nvmlDeviceGetName(void*, void* name, unsigned) { return put(name, 0, 'G'); }
int nvmlDeviceGetUtilizationRates(void*, void* rates) { return put(rates, 0, nvml.pid ? 41 : 0); }
int nvmlDeviceGetPowerUsage(void*, void* milliwatts) { return put(milliwatts, 0, 88'500); }
int nvmlDeviceGetCurrentClocksThrottleReasons(void*, void* reasons) { return put(reasons, 0, nvml.throttleReasons); }
int nvmlEventSetCreate(void* events) { return put(events, 0, 1ULL); }
// clang-format on

int nvmlDeviceGetComputeRunningProcesses_v3(void*, void* count, void* processes)
{
    return put(count, 0, nvml.pid ? 1 : 0) + put(processes, 0, nvml.pid) + put(processes, 8, 1ULL << 30);
}

int nvmlDeviceGetProcessUtilization(void*, void* samples, void* count, unsigned long long since)
{
    return !nvml.pid ? 6
                     : put(count, 0, 1) + put(samples, 0, nvml.pid) + put(samples, 8, since + 1) + put(samples, 16, 40);
}

int nvmlEventSetWait_v2(void*, void* event, unsigned)
{
    const auto xid = std::exchange(nvml.xid, std::nullopt);
    return xid ? put(event, 16, *xid + 0ULL) : 10;
}
}
// NOLINTEND(readability-identifier-naming)
