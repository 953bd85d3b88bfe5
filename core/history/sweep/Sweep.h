#pragma once

#include "core/history/sweep/Axis.h"
#include "core/history/sweep/Point.h"

namespace leash::sweep {

constexpr std::size_t mostRuns = 20; // of one value
constexpr std::size_t mostJobs = 600;

/// Jobs for each of a list of values. Whoever runs them fills in the points. They go round the values, so that a card
/// that warms up slows all of them alike.
class Sweep {
public:
    /// Each value names its jobs, and saves to a folder of its own, "n=32". This refuses a sweep in which no job could
    /// start, or in which two values would save to one file even so.
    Sweep(JobRequest base, Axis axis, std::string values, std::size_t runs = 1);

    std::vector<Point> points;

    const JobRequest& base() const { return m_base; }
    const Axis& axis() const { return m_axis; }
    const std::string& values() const { return m_values; }
    std::size_t runsOfEach() const { return points.front().runs.size(); }

    /// What suggests that the sweep will not show what the user wants.
    const std::optional<std::string>& warning() const { return m_warning; }

    /// By GPU time, among those that are done.
    const Point* fastest() const;

    /// A local size or a macro is meant to change only the time. If the point's outputs are not those of the first
    /// that is done, this is that first one.
    const Point* contradictedBy(const Point& point) const;

    /// "fastest: n = 64, with 12.4 ms on the GPU, 2.31 × faster than the slowest".
    std::string verdict() const;

    /// Done if any value is, unless the sweep was cancelled; otherwise that of the first failure.
    ExitStatus exitStatus() const;

    std::string commandLine() const;
    Json asJson() const;
    std::string asCsv() const;

    /// Its job's file and overrides, and its runs so far, for another window to show. decode() throws if they are
    /// damaged.
    std::string encode() const;
    static Sweep decode(const std::string& bytes);

private:
    Sweep() = default;
    void makePoints(std::size_t runs);
    void checkJobs() const;

    JobRequest m_base;
    Axis m_axis;
    std::string m_values;
    std::optional<std::string> m_warning;
};

} // namespace leash::sweep
