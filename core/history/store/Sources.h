#pragma once

#include "core/history/store/Recording.h"

namespace leash::history {

/// The job file, its source and the headers that an #include names outright, as they are now. What cannot be read is
/// left out, since a job that fails for that has its place in the history too.
std::vector<SourceFile> sourcesOf(const JobRequest& request);

/// Drops the texts that do not fit.
void keepWithin(std::vector<SourceFile>& sources, std::size_t bytes);

/// What follows `#name` on each line that has this directive.
std::vector<std::string_view> directivesIn(std::string_view source, std::string_view name);

} // namespace leash::history
