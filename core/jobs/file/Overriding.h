#pragma once

#include "core/jobs/file/TomlFields.h"

/// How each of the Overrides changes a job as it is read.
namespace leash {

/// Returns the name if the file had no such entry.
std::optional<std::string> applySetting(toml::table& arguments, std::string_view setting);

void applyToLaunch(const Overrides& overrides, JobFile& job);

/// Puts NAME or NAME=VALUE in place of the options that define NAME, as "-DNAME" or as "-D NAME".
void redefine(std::vector<std::string>& options, const std::string& define);

} // namespace leash
