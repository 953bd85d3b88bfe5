#pragma once

#include <CLI/CLI.hpp>

#include <span>

namespace leash::cli {

/// Serves `gpuleash __complete WORD...` and `gpuleash __manual`, and says whether `words` was one of them. Both work
/// from the declared options, so neither the shells nor the man page can fall out of step with those.
bool describeSelf(const CLI::App& app, std::span<char*> words);

/// The COMMANDS section of the man page, in roff.
std::string manualOf(const CLI::App& app);

/// "LEVEL" of "LEVEL:{range,whole}", or a positional's own name.
std::string valueNameOf(const CLI::Option& option);

/// "range" and "whole" of the same.
std::vector<std::string> choicesOf(const CLI::Option& option);

/// "-D" and "--define".
std::vector<std::string> flagsOf(const CLI::Option& option);

} // namespace leash::cli
