#pragma once

#include "core/monitor/sensors/Telemetry.h"

/// The ways in which `gpuleash monitor` prints a sample.
namespace leash::cli {

struct MonitoredCard {
    CardInfo card;
    Reading reading;
    double sharePercent = 0;
    Cap setting;
    CapInForce cap;
    unsigned resets = 0; // since monitoring began
};

struct MonitorSample {
    std::string time;
    std::vector<MonitoredCard> cards;
    std::map<JobId, std::string> jobNames; // of those that the readings mention
    bool needsHeading = false;
    bool isWide = false;
};

/// "job 3 (train.py)".
std::string jobText(const MonitorSample& sample, JobId job);

/// A card's resets, why its cap is lowered, and its throttling or sleep.
std::string notesOn(const MonitoredCard& each, const MonitorSample& sample);

std::string asTable(const MonitorSample& sample);
std::string asJson(const MonitorSample& sample);
std::string asCsv(const MonitorSample& sample);
std::string asPrometheus(const MonitorSample& sample);

} // namespace leash::cli
