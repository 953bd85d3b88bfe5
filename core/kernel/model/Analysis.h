#pragma once

#include "core/base/DeviceInfo.h"
#include "core/base/Protection.h"
#include "core/kernel/model/Formula.h"

namespace leash {

/// A loop at which the resumable twin can stop.
struct CutLoop {
    std::vector<SourceLine> nest; // the loop, then those around it
    double weight = 0;            // rough operations in one iteration
};

/// A kernel rewritten to stop inside its loops. core/kernel/model/Pool.h has its hidden arguments.
struct ResumableTwin {
    std::string source;
    std::vector<CutLoop> loops;
    std::size_t wordsPerItem = 0;
    std::size_t localWords = 0;    // of the kernel's own local variables, without those of its arguments
    bool hasMeetings = false;      // each of its barriers is a jump to one at which the group votes
    std::optional<Remark> inexact; // why the cut may change how results are rounded
};

/// What the kernel tool makes of one kernel.
struct Analysis {
    /// What one work-item does; absent unless the arguments bound every loop.
    std::optional<Formula> work;     // rough operations
    std::optional<Formula> accesses; // of global memory and images
    std::optional<SourceLine> unboundedLoop;
    std::optional<SourceLine> longLoop;
    std::optional<SourceLine> waitsForOtherGroups;
    bool seesGroups = true; // whether its result can depend on the local size
    bool seesLaunch = true; // whether a part of its launch, sent at an offset, could tell that it is only a part

    /// The finest cut that it allows. Until its twins have been written, that may be too hopeful.
    Protection mostProtection = Protection::Whole;

    /// The kernel rewritten to run a box of its work-groups. Its hidden arguments are three ulong4: the launch's
    /// number of groups, its offset, and the box's first group.
    std::optional<std::string> rangeTwin;
    std::optional<ResumableTwin> resumableTwin;

    /// Why a twin that the kernel needs is missing.
    std::optional<Remark> obstacle;

    /// Without a long loop, cutting by range is all that a kernel can need.
    Protection neededProtection() const { return longLoop ? Protection::Resumable : Protection::Range; }
};

/// What a device's compiler makes of a macro's name: its expansion, or nothing if it is not defined.
using DeviceMacros = std::map<std::string, std::optional<std::string>>;

/// Whose compilers a twin is written for.
enum class TwinTarget {
    Cpu,
    Gpu,    // where twins gain by unrolling, and need none of the barriers that PoCL does
    AmdGpu, // where a long unrolled run or a wide division also spills registers
};

inline TwinTarget twinTargetOf(const DeviceInfo& device)
{
    return device.type != DeviceType::Gpu ? TwinTarget::Cpu : device.isAmd() ? TwinTarget::AmdGpu : TwinTarget::Gpu;
}

struct ToolRequest {
    std::string path; // names the source in messages; its folder is where includes are looked for
    std::string source;
    std::vector<std::string> options;
    DeviceMacros macros;
    unsigned addressBits = 64;
    bool hasDoubles = true;
    bool rewrite = false;
    bool surveys = false; // asks for an analysis of every kernel, without twins
    TwinTarget target = TwinTarget::Cpu;
    std::vector<std::string> kernels; // those to rewrite; the only one, if empty

    std::map<std::string, std::string> headers; // by the name that includes them; they come before any file
    std::vector<std::string> linkedSources;     // preprocessed, in place of `source`
    bool onlyPreprocess = false;
    std::size_t mostMacroTokens = SIZE_MAX; // that one use of a macro may expand to
};

struct ToolReply {
    /// Names that decide which branches the preprocessor takes. Until the request answers them all, the rest of the
    /// reply assumes that they are not defined.
    std::vector<std::string> macroQuestions;
    std::vector<Remark> errors;
    bool isTooLarge = false;  // which is then among the errors
    bool hasLoops = false;    // known even where there are errors
    std::string preprocessed; // if asked for: source that needs neither files nor the options that define macros
    std::vector<Signature> signatures;
    std::map<std::string, Analysis> analyses;
};

} // namespace leash
