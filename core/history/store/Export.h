#pragma once

#include "core/history/store/Recording.h"

/// A past job for other programs. docs/history.md describes the formats.
namespace leash::history {

std::string dispatchesAsCsv(const Recording& recording);
std::string telemetryAsCsv(const Recording& recording);

/// Chrome's trace JSON, which Perfetto opens.
std::string asTrace(const Recording& recording);

Json asJson(const Times& times);
Json asJson(const PastJob& job);

/// As its job, with the sources, the output, the phases and the gaps.
Json asJson(const Recording& recording);

} // namespace leash::history
