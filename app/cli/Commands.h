#pragma once

#include "core/jobs/queue/Jobs.h"

/// What each subcommand does, once main.cpp has read its options.
namespace leash::cli {

/// The jobs that `pause`, `resume`, `cancel` and `wait` are about.
struct Selection {
    std::vector<std::uint64_t> ids;
    bool all = false;
};
enum class Steering { Pause, Resume, Cancel };
ExitStatus steerJobs(Steering steering, const Selection& selection);
ExitStatus startJobsNow(const std::vector<std::uint64_t>& ids);
ExitStatus waitForJobs(const Selection& selection);
ExitStatus listJobs(bool withEnded, bool asJson);

struct CapOptions {
    std::optional<std::string> cap;
    std::optional<std::string> floor;
    std::optional<std::string> maxTemperature;
    std::optional<std::string> maxPower;
    std::optional<std::string> device;
    std::optional<std::uint64_t> job;
    bool json = false;
};
ExitStatus showOrSetCap(const CapOptions& options);
ExitStatus showDevices(bool asJson);
ExitStatus showExamples();

struct DoctorOptions {
    bool asJson = false;
    std::optional<std::string> report;
    std::optional<std::string> device;
};
ExitStatus doctor(const DoctorOptions& options);

/// Folders to be read in place of the kernel's.
struct StandIns {
    std::optional<std::string> sysfs;
    std::optional<std::string> proc;
};

struct MonitorOptions {
    std::string format = "table";
    std::optional<std::string> interval;
    std::optional<std::uint64_t> count;
    StandIns standIns;
    std::optional<std::string> output;
    bool wide = false;
};
ExitStatus monitor(const MonitorOptions& options);

} // namespace leash::cli
