#include "core/history/store/Recorder.h"

#include "core/base/Lease.h"
#include "core/base/Text.h"
#include "core/history/store/Sources.h"

#include <unistd.h>

namespace leash::history {
namespace {

/// A ring then holds what 300,000 dispatches a second leave in it.
constexpr Duration gatherPeriod = 25ms;

/// A wrapped program can go on building for ever.
constexpr std::size_t mostPhases = 1000;
constexpr off_t outputKept = 16 << 10;

template <class T>
bool isUnderWay(const std::future<T>& future)
{
    return future.valid() && future.wait_for(0s) != std::future_status::ready;
}

std::string tailOf(const FileDescriptor& file)
{
    const auto skipped = std::max<off_t>(lseek(file.number(), 0, SEEK_END) - outputKept, 0);
    std::string text(outputKept, '\0');
    text.resize(std::max<ssize_t>(pread(file.number(), text.data(), text.size(), skipped), 0));
    const auto firstBreak = text.find('\n');
    return skipped == 0 ? text : "…\n" + text.substr(firstBreak + 1 < text.size() ? firstBreak + 1 : 0);
}

} // namespace

Recorder::Recorder(JobId id, std::size_t seat, Instant start)
    : m_seat(seat)
    , m_start(start)
{
    auto request = m_jobs.view(id).record.request;
    // `gpuleash run` leaves its program where it was itself started, as it does us.
    if (std::error_code deleted; request.outFolder.empty())
        request.outFolder = fs::current_path(deleted);
    m_jobCap = request.cap;
    m_recording.job = {.id = id,
                       .started = std::chrono::system_clock::now() - (Clock::now() - start),
                       .request = request,
                       .coverage = PastJob::Coverage::Part};
    m_recording.phases.emplace_back();
    m_recording.sources = sourcesOf(request);
    keepWithin(m_recording.sources, m_limit.sourceBytes());
}

void Recorder::run(const FileDescriptor& output, const FileDescriptor& sources)
{
    // A supervisor holds the lock on its job's file among the running ones.
    while (isLocked(m_jobs.spool().pathOf(Stage::Running, m_recording.job.id))) {
        gather();
        if (Clock::now() >= m_savingDue && !isUnderWay(m_saving)) {
            m_recording.output = tailOf(output);
            saveInBackground();
        }
        std::this_thread::sleep_for(gatherPeriod);
    }
    gather();
    m_recording.output = tailOf(output);
    conclude(sources);
}

void Recorder::gather()
{
    gatherDispatches();
    gatherStatus();
    gatherSensors();
    m_recording.job.length = Clock::now() - m_start;
}

/// Unlike a DispatchFeed, this knows whose records were lost.
void Recorder::gatherDispatches()
{
    auto& job = m_recording.job;
    std::vector<DispatchRecord> records;
    for (std::size_t writer = 0; writer < writerCount; ++writer) {
        const auto batch = m_board.dispatches(writer).read(m_cursors.at(writer));
        const auto earlier = records.size();
        std::ranges::copy_if(batch.records, std::back_inserter(records), [&](const DispatchRecord& record) {
            return record.job == job.id && record.span.end >= m_start;
        });
        job.lost += m_hasRead && records.size() > earlier ? batch.lost : 0;
    }
    m_hasRead = true;

    std::ranges::sort(records, {}, [](const DispatchRecord& record) { return record.span.end; });
    for (auto& record : records) {
        record.span = {sinceStart(record.span.start), sinceStart(record.span.end)};
        m_recording.dispatches.add(DispatchGroup::of(record), m_limit.dispatches());
        ++job.dispatches;
        job.busy += record.span.length();
    }
}

void Recorder::gatherStatus()
{
    const auto& seat = m_board.seat(m_seat);
    const auto status = seat.status.load();
    const Cap cap = seat.cap;
    // The next job may have the seat already.
    if (seat.job != m_recording.job.id)
        return;
    m_jobCap = cap;
    m_recording.slice = std::max(m_recording.slice, status.slice);
    if (status.device && !std::exchange(m_device, status.device)) {
        m_recording.isOnCpu = m_board.keyOf(*m_device) == "cpu";
        addSample({});
        // A short job is over before the sensors are opened, and so never pays for that.
        m_readingDue = Clock::now() + samplePeriod;
    }

    auto& phases = m_recording.phases;
    if (status.phase != phases.back().phase && (phases.size() < mostPhases || phases.back().phase == Phase::Building))
        phases.push_back(
            {sinceStart(status.phaseSince > m_start + phases.back().time.time_since_epoch() ? status.phaseSince
                                                                                            : Clock::now()),
             status.phase});
}

void Recorder::gatherSensors()
{
    if (!m_device || isUnderWay(m_reading))
        return;
    if (m_reading.valid())
        addSample(m_reading.get());
    if (Clock::now() < m_readingDue)
        return;
    m_readingDue = Clock::now() + samplePeriod;
    m_reading = std::async(std::launch::async, [this, key = m_board.keyOf(*m_device)] {
        try {
            auto samples = (m_telemetry ? *m_telemetry : m_telemetry.emplace(m_board)).sample(Clock::now(), {{key}});
            return samples.empty() ? Reading{} : std::move(samples.front().reading);
        } catch (const std::exception&) {
            return Reading{};
        }
    });
}

void Recorder::addSample(const Reading& reading)
{
    const auto now = Clock::now();
    const auto ledger = m_board.ledger(m_device.value()).load();
    auto inForce = ledger.capInForce(now, m_jobCap.isAuto());
    if (m_jobCap.percent() < inForce.cap.percent())
        inForce = {m_jobCap};
    m_recording.samples.add({sinceStart(now), std::min(ledger.cap(), m_jobCap), inForce, reading.busyPercent,
                             reading.areLoadsSampled ? std::nullopt : reading.othersPercent, reading.memoryUsedBytes(),
                             reading.powerW, reading.coreClockMhz(), reading.temperatureC(), reading.fanRpm,
                             reading.reset.has_value()},
                            m_limit.samples());
}

/// A save that fails is made up for by the next, which writes whatever the database lacks.
void Recorder::saveInBackground()
{
    m_savingDue = Clock::now() + std::clamp<Duration>(m_recording.job.length / 4, 1s, 20s);
    m_limit = SizeLimit::load();
    m_recording.dispatches.shrinkTo(m_limit.dispatches());
    m_recording.samples.shrinkTo(m_limit.samples());
    m_saving = {};
    m_saving = std::async(std::launch::async, &History::save, &m_history, m_recording, m_limit);
}

void Recorder::conclude(const FileDescriptor& sources)
{
    auto& job = m_recording.job;
    if (const auto ended = m_jobs.spool().find(Stage::Ended, job.id); ended && ended->report) {
        job.report = ended->report;
        job.coverage = PastJob::Coverage::Whole;
        // A wrapped program's report counts each launch of a batch, which has only one record.
        if (job.request.program.empty() && job.report->dispatches > job.dispatches)
            job.lost = job.report->dispatches - job.dispatches;
    }

    lseek(sources.number(), 0, SEEK_SET);
    const auto passed = sources.readRest().value_or("");
    const auto fields = split(passed, '\0');
    for (std::size_t i = 0; i + 2 < fields.size(); i += 2)
        m_recording.sources.push_back({fields[i], std::string(fields[i + 1])});
    keepWithin(m_recording.sources, m_limit.sourceBytes());

    m_saving = {};
    m_history.save(m_recording, m_limit);
    m_history.catchUp(m_jobs.spool());
}

} // namespace leash::history
