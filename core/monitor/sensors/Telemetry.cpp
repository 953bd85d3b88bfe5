#include "core/monitor/sensors/Telemetry.h"

#include "core/monitor/sensors/CpuLoad.h"
#include "core/monitor/sensors/SysfsSensor.h"

#include <algorithm>

namespace leash {
namespace {

constexpr Duration cardSearchPeriod = 5s;
constexpr Duration nameLifetime = 2s;

/// A driver goes on listing a process for a moment after its job has ended.
constexpr Duration oursLinger = 3s;

/// Idle cards report a few percent.
constexpr double idlePercent = 5;

/// One reset is told by several sources, and has often ended its job by the time that it is.
constexpr Duration resetLasts = 5s;

bool usesEngines(const ProcessUse& process)
{
    return std::ranges::any_of(process.enginePercents, [](const auto& engine) { return engine.second > 0; });
}

/// Nothing if none of them has a figure.
template <class Counts>
std::optional<double> busyPercentOf(const std::vector<ProcessUse>& processes, Counts counts)
{
    std::optional<double> sum;
    for (const auto& process : processes) {
        if (process.busyPercent)
            sum = std::min(sum.value_or(0) + (counts(process) ? *process.busyPercent : 0), 100.0);
    }
    return sum;
}

std::optional<double> othersPercentOf(const std::vector<ProcessUse>& processes, bool hasJobs)
{
    // In a container NVML gives the host's pids, under which our own jobs would pass for others.
    const auto isOurs = [](const ProcessUse& process) { return process.job.has_value(); };
    if (hasJobs && std::ranges::none_of(processes, isOurs))
        return std::nullopt;
    return busyPercentOf(processes, std::not_fn(isOurs));
}

} // namespace

Telemetry::Telemetry(const Board& board, Roots roots)
    : m_board(board)
    , m_roots(std::move(roots))
    , m_clients(m_roots.proc)
{
    for (auto& card : findCards(m_roots))
        watch(std::move(card));
    if (m_roots.isLive()) {
        m_resetEvents.emplace();
        watch({{.name = "CPU", .driver = "cpu", .source = "CPU load", .watchdog = {.text = "none"}},
               std::make_unique<CpuLoad>(m_roots.proc, [this] { return ourPids(); })});
    }
}

void Telemetry::watch(Card card)
{
    const auto kfd = card.info.driver == "amdgpu" ? std::optional(Kfd(m_roots.sys, card.info.key())) : std::nullopt;
    std::erase_if(m_watches, [&](const Watch& known) { return known.card.info.pci == card.info.pci; });
    m_watches.push_back({std::move(card), kfd});
    std::ranges::sort(m_watches, {}, [](const Watch& each) { return each.card.info.key(); });
}

std::vector<CardInfo> Telemetry::cards() const
{
    std::vector<CardInfo> infos;
    for (const auto& each : m_watches)
        infos.push_back(each.card.info);
    return infos;
}

std::vector<CardSample> Telemetry::sample(Instant now, const std::optional<std::set<std::string>>& only)
{
    findNewCards(now);
    std::erase_if(m_ours, [&](const auto& process) { return now - process.second.second > oursLinger; });
    for (const auto& [pid, job] : m_board.processes())
        m_ours[pid] = {job, now};
    auto clients = readClients(now);
    const auto resets = m_resetEvents ? m_resetEvents->take() : std::map<std::string, std::string>{};

    std::vector<CardSample> samples;
    for (auto& each : m_watches) {
        const auto key = each.card.info.key();
        if (only && !only->contains(key)) {
            each.card.sensor->release();
            continue;
        }
        auto& processes = clients[key];
        const bool hasRocm = each.kfd && each.kfd->addTo(processes);
        const bool hasJobs = noteJobs(now, each);
        auto reading = read(now, each, hasJobs || hasRocm || std::ranges::any_of(processes, usesEngines));

        if (reading.processes.empty() && reading.state != CardState::Gone)
            reading.processes = std::move(processes);
        // Intel's drivers tell the whole card's load only to root.
        if (each.card.info.driver == "i915" || each.card.info.driver == "xe")
            reading.busyPercent = busyPercentOf(reading.processes, [](const ProcessUse&) { return true; });
        describeProcesses(now, reading);
        if (each.card.info.pci)
            reading.othersPercent = othersPercentOf(reading.processes, hasJobs);
        if (const auto cause = resets.find(key); cause != resets.end())
            reading.reset = {cause->second};
        describeReset(now, each, reading);
        samples.push_back({each.card.info, now, std::move(reading)});
    }
    return samples;
}

void Telemetry::hurry()
{
    for (auto& each : m_watches)
        each.card.sensor->hurry();
}

void Telemetry::findNewCards(Instant now)
{
    m_searched = m_searched.value_or(now);
    if (now - *m_searched < cardSearchPeriod)
        return;
    m_searched = now;
    for (const auto& sysfs : SysfsCard::findAll(m_roots.sys)) {
        const auto isWatched = [&](const Watch& known) {
            return known.card.info.pci == sysfs.pci && known.state != CardState::Gone;
        };
        if (std::ranges::none_of(m_watches, isWatched))
            watch(cardOf(sysfs, m_roots));
    }
}

std::vector<int> Telemetry::ourPids() const
{
    std::vector<int> pids;
    for (const auto& [pid, job] : m_ours)
        pids.push_back(pid);
    return pids;
}

std::map<std::string, std::vector<ProcessUse>> Telemetry::readClients(Instant now)
{
    bool hasDrm = false;
    std::set<std::string> untouchable;
    for (const auto& each : m_watches) {
        const auto& sysfs = each.card.sysfs;
        hasDrm |= sysfs && sysfs->driver != "nvidia";
        // Alone among the drivers, xe wakes the card to answer for a client.
        if (sysfs && sysfs->driver == "xe" && (each.state == CardState::Resting || sysfs->isAsleep()))
            std::ranges::copy(sysfs->nodes(), std::inserter(untouchable, untouchable.end()));
    }
    if (!hasDrm)
        return {};
    return m_clients.read(now, ourPids(), untouchable);
}

bool Telemetry::noteJobs(Instant now, Watch& watch) const
{
    std::erase_if(watch.jobsSeen, [&](const auto& seen) { return now - seen.second > resetLasts; });
    const auto device = m_ours.empty() ? std::nullopt : m_board.findDevice(watch.card.info.key());
    if (!device)
        return false;
    const auto ledger = m_board.ledger(*device).load();
    bool hasAny = false;
    for (std::size_t index = 0; index < seatCount; ++index) {
        const auto& seat = m_board.seat(index);
        if (seat.job == JobId{} || seat.paused || !m_board.isTaken(index))
            continue;
        // A dispatch that hangs is the last turn that its job takes.
        if (seat.status.load().device == device || now - ledger.lastTurnOf(index) < resetLasts) {
            watch.jobsSeen[seat.job] = now;
            hasAny = true;
        }
    }
    return hasAny;
}

Reading Telemetry::read(Instant now, Watch& watch, bool isInUse)
{
    const auto& sysfs = watch.card.sysfs;
    if (!sysfs)
        return watch.card.sensor->read(now);

    const auto status = sysfs->runtimeStatus();
    if (!status && !sysfs->isPresent()) {
        watch.state = CardState::Gone;
    } else if (SysfsCard::meansAsleep(status)) {
        watch.state = CardState::Asleep;
        watch.sleepPolicy.noteAsleep();
    } else {
        const auto timeToSleep = watch.sleepPolicy.isLongIdle(now) ? sysfs->timeToSleep() : std::nullopt;
        const bool mayRead = watch.sleepPolicy.mayRead(now, isInUse || watch.wasBusy, timeToSleep);
        watch.state = mayRead ? CardState::Awake : CardState::Resting;
    }

    if (watch.state != CardState::Awake)
        watch.card.sensor->release();
    auto reading = watch.state == CardState::Awake ? watch.card.sensor->read(now) : SysfsSensor::readMemory(*sysfs);
    watch.wasBusy = reading.busyPercent > idlePercent;
    reading.state = watch.state;
    reading.runtimeStatus = status;
    return reading;
}

void Telemetry::describeProcesses(Instant now, Reading& reading)
{
    if (now >= m_namesDue) {
        m_namesDue = now + nameLifetime;
        m_names.clear();
    }
    for (auto& process : reading.processes) {
        const auto [name, isNew] = m_names.try_emplace(process.pid);
        if (isNew)
            name->second = textOf(m_roots.proc / std::to_string(process.pid) / "comm").value_or("?");
        process.name = name->second;
        if (const auto ours = m_ours.find(process.pid); ours != m_ours.end())
            process.job = ours->second.first;
    }
    std::ranges::stable_sort(reading.processes, std::greater(), [&](const ProcessUse& process) {
        return std::pair(process.busyPercent.value_or(0), reading.memoryOf(process));
    });
}

void Telemetry::describeReset(Instant now, Watch& watch, Reading& reading)
{
    if (!reading.reset)
        return;
    if (watch.lastReset && now - *watch.lastReset < resetLasts) {
        reading.reset.reset();
        return;
    }
    watch.lastReset = now;
    for (const auto& [job, seen] : watch.jobsSeen)
        reading.reset->jobs.push_back(job);
}

} // namespace leash
