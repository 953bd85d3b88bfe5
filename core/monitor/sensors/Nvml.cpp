#include "core/monitor/sensors/Nvml.h"

#include "core/base/PciAddress.h"

#include <fmt/format.h>

#include <cmath>
#include <dlfcn.h>
#include <span>

namespace leash {
namespace {

// Debian's main archive has no NVML header, so these repeat the layouts that its functions fill in.
struct PciInfo {
    std::array<char, 16> legacyAddress;
    unsigned domain, bus, device, deviceId, subsystemId;
    std::array<char, 32> address;
};
struct Utilization {
    unsigned gpu, memory;
};
struct Memory {
    unsigned long long total, free, used;
};
struct FanSpeed {
    unsigned version = sizeof(FanSpeed) | 1U << 24;
    unsigned fan = 0;
    unsigned rpm = 0;
};
struct ProcessInfo {
    unsigned pid;
    unsigned long long memory;
    unsigned gpuInstance, computeInstance;
};
struct ProcessLoad {
    unsigned pid;
    unsigned long long stamp;
    unsigned shaders, memory, encoder, decoder;
};
struct EventData {
    void* device;
    unsigned long long type, xid;
    unsigned gpuInstance, computeInstance;
};

enum NvmlStatus { Success = 0, NotFound = 6, FunctionNotFound = 13 };
constexpr unsigned gpuTemperature = 0;
constexpr unsigned graphicsClock = 0;
constexpr unsigned memoryClock = 2;
constexpr unsigned long long xidEvents = 8;
constexpr unsigned mostProcesses = 512;

/// Each answer is a round trip to the card's firmware, which has new ones no more often than this.
constexpr Duration loadPeriod = 190ms;
constexpr Duration slowPeriod = 950ms;
constexpr Duration loadsLifetime = 1200ms;

/// NVML puts the whole load of each fifth of a second down to the one process that it finds on the card at the end.
constexpr Duration loadsMemory = 3s;

template <class... Args>
int nvmlStatus(const char* name, Args... args)
{
    // It stays loaded for good: its threads outlive nvmlShutdown.
    static void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
    void* function = library ? dlsym(library, name) : nullptr;
    return function ? reinterpret_cast<int (*)(Args...)>(function)(args...) : FunctionNotFound;
}

template <class... Args>
bool nvml(const char* name, Args... args)
{
    return nvmlStatus(name, args...) == Success;
}

std::set<Throttling> throttlingOf(unsigned long long reasons)
{
    // The other bits say that the card is idle, or that somebody has set its clocks.
    std::set<Throttling> kinds;
    for (const auto& [mask, kind] : {std::pair{0x84U, Throttling::Power}, {0x60U, Throttling::Thermal}}) {
        if ((reasons & mask) != 0)
            kinds.insert(kind);
    }
    if (constexpr unsigned hardwareSlowdown = 8; kinds.empty() && (reasons & hardwareSlowdown) != 0)
        kinds.insert(Throttling::Other);
    return kinds;
}

} // namespace

std::vector<std::unique_ptr<NvmlSensor>> NvmlSensor::findAll()
{
    std::vector<std::unique_ptr<NvmlSensor>> cards;
    if (!nvml("nvmlInit_v2"))
        return cards;
    unsigned count = 0;
    nvml("nvmlDeviceGetCount_v2", &count);
    for (unsigned index = 0; index < count; ++index) {
        void* device = nullptr;
        PciInfo pci{};
        if (nvml("nvmlDeviceGetHandleByIndex_v2", index, &device) && nvml("nvmlDeviceGetPciInfo_v3", device, &pci))
            cards.emplace_back(std::make_unique<NvmlSensor>(pciAddress({pci.domain, pci.bus, pci.device, 0})))->open();
    }
    nvml("nvmlShutdown");
    return cards;
}

NvmlSensor::NvmlSensor(std::string pci)
    : m_pci(std::move(pci))
{
}

NvmlSensor::~NvmlSensor()
{
    NvmlSensor::release();
}

bool NvmlSensor::open()
{
    if (!nvml("nvmlInit_v2"))
        return false;
    if (!nvml("nvmlDeviceGetHandleByPciBusId_v2", m_pci.c_str(), &m_device)) {
        m_device = nullptr;
        nvml("nvmlShutdown");
        return false;
    }
    if (std::array<char, 96> name{}; nvml("nvmlDeviceGetName", m_device, name.data(), unsigned{name.size() - 1}))
        m_name = name.data();
    if (nvml("nvmlEventSetCreate", &m_events))
        nvml("nvmlDeviceRegisterEvents", m_device, xidEvents, m_events);
    return true;
}

void NvmlSensor::release()
{
    if (m_events)
        nvml("nvmlEventSetFree", std::exchange(m_events, nullptr));
    if (std::exchange(m_device, nullptr))
        nvml("nvmlShutdown");
}

std::optional<bool> NvmlSensor::drivesDisplay() const
{
    unsigned isActive = 0;
    return m_device && nvml("nvmlDeviceGetDisplayActive", m_device, &isActive) ? std::optional(isActive != 0)
                                                                               : std::nullopt;
}

Reading NvmlSensor::read(Instant now)
{
    if (!m_device && now >= m_openDue && !open())
        m_openDue = now + 10s;
    if (!m_device)
        return {};

    const bool isSlowDue = now >= m_slowDue;
    if (isSlowDue) {
        m_slowDue = now + slowPeriod;
        m_loadDue = {};
        readSlowly();
    }
    if (now >= m_loadDue) {
        m_loadDue = now + loadPeriod;
        m_reading.busyPercent = m_reading.memoryBusyPercent = m_reading.powerW = std::nullopt;
        if (Utilization utilization{}; nvml("nvmlDeviceGetUtilizationRates", m_device, &utilization)) {
            m_reading.busyPercent = utilization.gpu;
            m_reading.memoryBusyPercent = utilization.memory;
        }
        if (unsigned milliwatts = 0; nvml("nvmlDeviceGetPowerUsage", m_device, &milliwatts))
            m_reading.powerW = milliwatts / 1000.0;
        // This one answer costs 1.7 ms of CPU time, more than all the rest.
        if (isSlowDue || m_isHurried)
            readProcessLoads(now);
    }

    auto reading = m_reading;
    reading.areLoadsSampled = true;
    for (const auto& [pid, memory] : m_memories) {
        auto& process = reading.processes.emplace_back(ProcessUse{.pid = pid, .memoryBytes = memory});
        if (m_loads) {
            process.enginePercents = (*m_loads)[pid];
            process.busyPercent = process.enginePercents["sm"];
        }
    }
    reading.reset = pollReset();
    return reading;
}

void NvmlSensor::readSlowly()
{
    const auto ask = [&](const char* name, auto... args) { return nvml(name, m_device, args...); };
    m_reading = {};
    if (Memory memory{}; ask("nvmlDeviceGetMemoryInfo", &memory)) {
        m_reading.vramUsedBytes = memory.used;
        m_reading.vramTotalBytes = memory.total;
    }
    if (unsigned degrees = 0; ask("nvmlDeviceGetTemperature", gpuTemperature, &degrees))
        m_reading.temperaturesC["gpu"] = degrees;
    if (unsigned megahertz = 0; ask("nvmlDeviceGetClockInfo", graphicsClock, &megahertz))
        m_reading.clockMhz = megahertz;
    if (unsigned megahertz = 0; ask("nvmlDeviceGetClockInfo", memoryClock, &megahertz))
        m_reading.memoryClockMhz = megahertz;
    if (unsigned milliwatts = 0; ask("nvmlDeviceGetEnforcedPowerLimit", &milliwatts))
        m_reading.powerLimitW = milliwatts / 1000.0;
    if (FanSpeed speed; ask("nvmlDeviceGetFanSpeedRPM", &speed))
        m_reading.fanRpm = speed.rpm;
    if (unsigned long long reasons = 0; ask("nvmlDeviceGetCurrentClocksThrottleReasons", &reasons))
        m_reading.throttling = throttlingOf(reasons);

    m_memories.clear();
    std::vector<ProcessInfo> processes(mostProcesses);
    for (const auto* list : {"nvmlDeviceGetComputeRunningProcesses_v3", "nvmlDeviceGetGraphicsRunningProcesses_v3"}) {
        unsigned count = mostProcesses;
        if (!ask(list, &count, processes.data()))
            continue;
        for (const auto& process : std::span(processes).first(std::min(count, mostProcesses)))
            m_memories[static_cast<int>(process.pid)] =
                process.memory == ~0ULL ? std::nullopt : std::optional<std::uint64_t>(process.memory);
    }
}

void NvmlSensor::readProcessLoads(Instant now)
{
    std::vector<ProcessLoad> loads(mostProcesses);
    unsigned count = mostProcesses;
    const int status = nvmlStatus("nvmlDeviceGetProcessUtilization", m_device, loads.data(), &count, m_lastLoadStamp);
    if (status != Success && status != NotFound) {
        m_loads.reset();
        return;
    }
    loads.resize(status == Success ? std::min(count, mostProcesses) : 0);
    // No news means either that the next sample is not yet due, or that all are idle.
    if (loads.empty() && m_loads && now - m_loadsSeen < loadsLifetime)
        return;
    const auto elapsed = std::min(now - std::exchange(m_loadsSeen, now), loadsMemory);
    const double weight = m_loads ? toSeconds(elapsed) / toSeconds(loadsMemory) : 1;
    auto& means = m_loads ? *m_loads : m_loads.emplace();
    std::erase_if(means, [&](const auto& process) { return !m_memories.contains(process.first); });
    for (auto& [pid, engines] : means) {
        for (auto& [engine, percent] : engines)
            percent = percent < 0.05 ? 0 : percent * (1 - weight);
    }

    std::map<int, ProcessLoad> latest;
    std::ranges::sort(loads, {}, &ProcessLoad::stamp);
    for (const auto& load : loads) {
        m_lastLoadStamp = load.stamp;
        if (load.pid != 0 && std::max({load.shaders, load.encoder, load.decoder}) <= 100)
            latest[static_cast<int>(load.pid)] = load;
    }
    for (const auto& [pid, load] : latest) {
        m_memories.try_emplace(pid);
        for (const auto& [engine, percent] :
             {std::pair{"sm", load.shaders}, {"enc", load.encoder}, {"dec", load.decoder}})
            means[pid][engine] += weight * percent;
    }
}

std::optional<Reset> NvmlSensor::pollReset() const
{
    for (EventData event{}; m_events && nvml("nvmlEventSetWait_v2", m_events, &event, 0U);) {
        if (const auto meaning = meaningOfXid(event.xid))
            return Reset{fmt::format("Xid {}: {}", event.xid, *meaning)};
    }
    return std::nullopt;
}

std::optional<std::string_view> meaningOfXid(std::uint64_t xid)
{
    static const std::map<std::uint64_t, std::string_view> meanings{
        {8, "the card stopped processing"},        {38, "the driver's firmware failed"},
        {48, "memory had an error beyond repair"}, {62, "a microcontroller halted"},
        {79, "the card fell off the bus"},         {95, "memory had an error beyond repair"},
        {109, "a context switch timed out"},       {119, "the card's firmware did not answer"},
        {120, "the card's firmware failed"}};
    const auto found = meanings.find(xid);
    return found == meanings.end() ? std::nullopt : std::optional(found->second);
}

} // namespace leash
