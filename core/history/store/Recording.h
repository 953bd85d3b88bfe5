#pragma once

#include "core/cap/board/Seat.h"
#include "core/history/store/Thinned.h"
#include "core/jobs/queue/JobRequest.h"
#include "core/jobs/report/Report.h"

/// What is kept of a job. Its instants count from the job's start, since the clock's own zero does not outlast a boot.
namespace leash::history {

/// One dispatch or, where a job had too many to keep, several in a row.
struct DispatchGroup {
    DispatchRecord longest;
    std::uint64_t count = 1;
    Span span;
    Duration busy{};
    Duration charged{};
    Duration waited{};

    static DispatchGroup of(const DispatchRecord& record);
    void absorb(const DispatchGroup& later);
};

constexpr Duration samplePeriod = 250ms;

/// The cap and the sensors of the job's device. Of several in a row, the highest readings are kept.
struct Sample {
    Instant time;
    Cap setting;
    CapInForce inForce;
    std::optional<double> busyPercent;
    std::optional<double> othersPercent;
    std::optional<std::uint64_t> vramUsedBytes;
    std::optional<double> powerW;
    std::optional<double> clockMhz;
    std::optional<double> temperatureC;
    std::optional<double> fanRpm;
    bool wasReset = false;

    void absorb(const Sample& later);
};

struct PhaseChange {
    Instant time;
    Phase phase = Phase::Preparing;
};

struct SourceFile {
    fs::path path;                   // for a wrapped program's kernel, only a name
    std::optional<std::string> text; // absent if it was too large to keep
};

/// Where a job's time went.
struct Times {
    Duration gpu{};
    Duration build{};
    Duration waiting{}; // between its first dispatch and its last: for the cap, for other jobs or for the host
    Duration wall{};

    static Times of(const Report& report);
};

/// What a list of jobs needs to know of each.
struct PastJob {
    enum class Coverage {
        None, // only the spool knew of it
        Part, // its recorder did not see it end
        Whole,
    };

    JobId id{};
    std::chrono::system_clock::time_point started;
    JobRequest request;
    std::optional<Report> report; // absent while it runs
    Coverage coverage = Coverage::None;

    // Exact sums over all that the recorder saw, however much was thinned.
    Duration length{};
    std::uint64_t dispatches = 0;
    Duration busy{};
    std::uint64_t lost = 0; // dispatches that the board overwrote before they were read

    /// From the report, or from what was recorded if the worker was killed before it could write one.
    Times times() const;

    /// "2026-01-01 13:00:00", in the user's time zone.
    std::string startedText() const;
};

struct Recording {
    PastJob job;
    std::vector<SourceFile> sources; // the job file first
    std::string output;              // its end
    std::vector<PhaseChange> phases;
    Thinned<DispatchGroup> dispatches;
    Thinned<Sample> samples;
    Duration slice{};
    bool isOnCpu = false;

    Span spanOfPhase(std::size_t index) const;

    /// What is thinned or missing, for people.
    std::vector<std::string> gaps() const;

    /// The command, the outcome, the times and the gaps, a line each.
    std::vector<std::string> summary() const;

    /// All of its sources, each under a line "=== name".
    std::string listing() const;

    /// A source's path from the job file's folder.
    std::string nameOf(const SourceFile& source) const;
};

/// Three digits, as formatDuration's one or two hide the differences that a comparison is about: "12.4 ms".
std::string formatPrecisely(Duration duration);

} // namespace leash::history
