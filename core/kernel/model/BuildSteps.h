#pragma once

#include "core/base/Time.h"
#include <array>
#include <cstdint>
#include <string>
#include <vector>

/// What to try when a driver's compiler hangs, crashes or runs out of memory.
namespace leash {

/// A compiler may have run out of time only because the machine was busy, so after this it gets another try.
constexpr Duration timeoutIsBelievedFor = 1h;

/// In the order in which they are tried. Each keeps unrolling off.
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

/// The variants to try, the source as written first, without those that change nothing. Some drivers reject -O1 and
/// -O0, so an error in any but the first means only that the next is due.
std::vector<BuildVariant> buildVariants(std::string_view source, const std::vector<std::string>& options);

/// Whether a pragma or an attribute says how to unroll a loop.
bool hasUnrollHints(std::string_view source);

/// By how many bytes a process may grow during one build: a quarter of the computer's memory, and at most 4 GiB.
std::uint64_t buildMemoryLimit();

/// What a process holds of memory that no file backs, or zero if it has gone.
std::uint64_t memoryHeldBy(int pid);

} // namespace leash
