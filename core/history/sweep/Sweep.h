#pragma once

#include "core/history/store/Recording.h"
#include "core/history/sweep/Axis.h"

namespace leash::sweep {

/// One value of a sweep, and how its job went.
struct Point {
    std::string value;
    JobRequest request;
    std::optional<JobId> job;
    std::optional<Report> report;

    bool isDone() const { return report && report->exitStatus == ExitStatus::Done; }
    history::Times times() const { return report ? history::Times::of(*report) : history::Times{}; }

    /// Why it is not done, in one line.
    std::string reason() const;
};

/// A job for each of a list of values. Whoever runs them, one after another, fills in the points.
class Sweep {
public:
    /// Each job saves to a folder of its own, "n=32". This refuses a sweep in which no job could start, or in which
    /// two would save to one file even so.
    Sweep(JobRequest base, Axis axis, std::string values);

    std::vector<Point> points;

    const Axis& axis() const { return m_axis; }
    std::string name() const { return m_base.name(); }

    /// What suggests that the sweep will not show what the user wants.
    const std::optional<std::string>& warning() const { return m_warning; }

    /// By GPU time, among those that are done.
    const Point* fastest() const;

    /// "fastest: n = 64, with 12.4 ms on the GPU, 2.31 × faster than the slowest".
    std::string verdict() const;

    /// Done if any value is, unless the sweep was cancelled; otherwise that of the first failure.
    ExitStatus exitStatus() const;

    std::string commandLine() const;
    Json asJson() const;
    std::string asCsv() const;

private:
    void checkJobs() const;

    JobRequest m_base;
    Axis m_axis;
    std::string m_values;
    std::optional<std::string> m_warning;
};

} // namespace leash::sweep
