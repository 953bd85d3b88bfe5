#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

/// What to try when a driver's compiler hangs, crashes or runs out of memory.
namespace leash {

/// In the order in which they are tried. Each after the first keeps unrolling off. Some drivers reject -O1 and -O0.
enum class BuildStep { AsWritten, NoUnrolling, O1, O0, NoOptimising };
inline constexpr std::array allBuildSteps{BuildStep::AsWritten, BuildStep::NoUnrolling, BuildStep::O1, BuildStep::O0,
                                          BuildStep::NoOptimising};

/// "as written", "with loop unrolling off", "with -O1".
std::string_view describe(BuildStep step);

struct BuildVariant {
    BuildStep step = BuildStep::AsWritten;
    std::string source; // with its lines where they were
    std::vector<std::string> options;
};

/// Pragmas in included files are out of reach, so a preprocessed source is better.
BuildVariant variantOf(BuildStep step, std::string_view source, std::vector<std::string> options);

/// Whether a pragma or an attribute says how to unroll a loop.
bool hasUnrollHints(std::string_view source);

/// By how many bytes a process may grow during one build: a quarter of the computer's memory, and at most 4 GiB.
std::uint64_t buildMemoryLimit();

/// What a process holds of memory that no file backs, or zero if it has gone.
std::uint64_t memoryHeldBy(int pid);

} // namespace leash
