#pragma once

#include "core/history/store/History.h"
#include "core/jobs/queue/Jobs.h"
#include "core/monitor/sensors/Telemetry.h"

#include <future>

namespace leash::history {

/// Follows one job on the board and writes it to the history. Sensors and the disk are left to other threads, so that
/// neither can keep this one from a ring that is filling up.
class Recorder {
public:
    Recorder(JobId id, std::size_t seat, Instant start);

    /// Until the job has ended or its worker has died. `output` and `sources` are as RecorderLink passes them on.
    void run(const FileDescriptor& output, const FileDescriptor& sources);

private:
    Instant sinceStart(Instant time) const { return Instant(std::max(time - m_start, 0ns)); }
    void gather();
    void gatherDispatches();
    void gatherStatus();
    void gatherSensors();
    void addSample(const Reading& reading);
    void saveInBackground();
    void conclude(const FileDescriptor& sources);

    Board m_board;
    Jobs m_jobs{m_board};
    History m_history;
    SizeLimit m_limit = SizeLimit::load();
    std::size_t m_seat;
    Instant m_start;
    Recording m_recording;

    std::array<std::uint64_t, writerCount> m_cursors{};
    bool m_hasRead = false;
    std::optional<std::size_t> m_device;
    Cap m_jobCap;

    std::optional<Telemetry> m_telemetry; // for the thread of m_reading alone
    std::future<Reading> m_reading;
    Instant m_readingDue;
    std::future<void> m_saving;
    Instant m_savingDue;
};

} // namespace leash::history
