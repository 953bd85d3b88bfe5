#pragma once

#include "core/base/Files.h"

#include <vector>

/// Where programs are. Nothing here creates a folder.
namespace leash::always {

/// ~/.local/bin, and ~/.local/share or what stands in for it.
fs::path wrappersFolder();
fs::path dataHome();

/// Those in a variable such as PATH.
std::vector<fs::path> foldersIn(const char* variable, const char* ifUnset);

/// Every program of this name on the PATH, the one that a shell would start first.
std::vector<fs::path> programsNamed(const std::string& name);

/// What a name or a path would start were it not for our wrappers; empty if there is no such program.
fs::path findProgram(const std::string& word);

bool isProgram(const fs::path& file);
bool isSameFile(const fs::path& first, const fs::path& second);

/// The command line's own program, from wherever in the installation this is called.
fs::path gpuleashProgram();

} // namespace leash::always
