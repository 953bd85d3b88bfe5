#pragma once

#include "core/base/Files.h"

#include <vector>

/// Programs that start under the leash however the user starts them. Each has a wrapper of its name in ~/.local/bin,
/// and overrides of its entries in the application menu. Those files are the only record.
namespace leash::always {

struct Program {
    std::string name;
    fs::path path;
    std::vector<std::string> options; // of `gpuleash run`
    fs::path wrapper;
    std::vector<fs::path> menuEntries;
    std::vector<std::string> warnings; // each says how it could still start without the leash, and what to do
};

std::vector<Program> list();

/// `program` is a name on the PATH, or a path. One that is on the list already gets the new options.
Program add(const std::string& program, const std::vector<std::string>& options);

/// Returns a note on each file that was left in place because the user had changed it.
std::vector<std::string> remove(const std::string& program);

} // namespace leash::always
