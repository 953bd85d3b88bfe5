#pragma once

#include "core/history/store/Recording.h"

namespace leash::sweep {

/// One job of a sweep.
struct Run {
    std::optional<JobId> job;
    std::optional<Report> report;

    bool isDone() const { return report && report->exitStatus == ExitStatus::Done; }
    bool hasFailed() const { return report && !isDone() && report->exitStatus != ExitStatus::Cancelled; }
    history::Times times() const { return report ? history::Times::of(*report) : history::Times{}; }

    /// One that never started counts as cancelled.
    ExitStatus exitStatus() const { return report ? report->exitStatus : ExitStatus::Cancelled; }
    std::string_view status() const { return report ? report->status() : "cancelled"; }

    /// Why it is not done, in one line.
    std::string reason() const;
};

/// One value of a sweep, and how its runs went. A value that has failed is not run again.
struct Point {
    std::string value;
    JobRequest request;
    std::vector<Run> runs;

    /// The run that speaks for it: one that failed, or else the median by GPU time of those that are done, or else the
    /// first. Of two in the middle it is the faster.
    const Run& typical() const;

    bool isDone() const { return typical().isDone(); }
    bool hasFailed() const { return std::ranges::any_of(runs, &Run::hasFailed); }
    Duration gpuTime() const { return typical().times().gpu; }

    /// Of the runs that are done, from the shortest to the longest.
    std::vector<Duration> gpuTimes() const;

    /// "± 2.1 %": half the way from the shortest to the longest. Empty with fewer than two.
    std::string spread() const;
};

} // namespace leash::sweep
