#pragma once

#include "app/cli/MonitorFormats.h"
#include "core/monitor/timeline/Measures.h"

#include <deque>

namespace leash::cli {

/// What `monitor` shows in a terminal: a bar and a short graph for each sensor and process.
class MonitorPicture {
public:
    enum class Ink { Plain, Heading, Faint, Bar, Warning };

    struct Stroke {
        std::string text;
        Ink ink = Ink::Plain;
    };
    using Line = std::vector<Stroke>;

    void add(MonitorSample sample);

    /// Of the latest sample. None is wider than `columns`.
    std::vector<Line> lines(int columns) const;
    std::string text(int columns) const;

private:
    using Values = std::deque<std::optional<double>>;

    /// A row with a bar. It stays while its card rests, so that the rows keep their places.
    struct Meter {
        Measure measure;
        Values values;
    };

    struct Past {
        std::vector<Meter> meters;
        std::map<int, Values> loads; // by pid
    };

    void addSensors(const MonitoredCard& card, int columns, std::vector<Line>& lines) const;
    void addProcesses(const MonitoredCard& card, int columns, std::vector<Line>& lines) const;

    MonitorSample m_sample;
    std::map<std::string, Past> m_cards;
};

} // namespace leash::cli
