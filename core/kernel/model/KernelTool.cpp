#include "core/kernel/model/KernelTool.h"

#include "core/base/Folders.h"
#include "core/base/Json.h"
#include "core/base/Process.h"

#include <fmt/format.h>

namespace leash {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceLine, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Remark, where, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Component, scalar, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DataType, name, size, components)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Parameter, name, kind, type, readOnly)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Signature, name, where, parameters, requiredLocal)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Formula, kind, number, operands)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CutLoop, nest, weight)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ResumableTwin, source, loops, wordsPerItem, localWords, hasMeetings, inexact)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Analysis, work, accesses, unboundedLoop, longLoop, waitsForOtherGroups, seesGroups,
                                   seesLaunch, mostProtection, rangeTwin, resumableTwin, obstacle)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ToolRequest, path, source, options, macros, addressBits, hasDoubles, rewrite,
                                   surveys, target, kernels, headers, linkedSources, onlyPreprocess, mostMacroTokens)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ToolReply, macroQuestions, errors, isTooLarge, hasLoops, preprocessed, signatures,
                                   analyses)

namespace {

constexpr Duration timeLimit = 20s;

} // namespace

ToolReply askKernelTool(const ToolRequest& request)
{
    const auto result = capture({.program = folders::helper("gpuleash-kernel-tool")}, encode(request), timeLimit);
    if (result.ending && result.ending->succeeded())
        return decodeReply(result.output);

    const auto cause = result.ending ? result.ending->describe() : "no answer in " + formatDuration(timeLimit);
    return {.errors = {{.text = fmt::format("Clang could not read the source ({})", cause)}}, .hasLoops = true};
}

const std::string& kernelToolStamp()
{
    static const auto stamp =
        fmt::format("{} {}", GPULEASH_VERSION,
                    fs::last_write_time(folders::helper("gpuleash-kernel-tool")).time_since_epoch().count());
    return stamp;
}

std::string encode(const ToolRequest& request)
{
    return pack(request);
}

std::string encode(const ToolReply& reply)
{
    return pack(reply);
}

ToolRequest decodeRequest(std::string_view bytes)
{
    return Json::from_msgpack(bytes).get<ToolRequest>();
}

ToolReply decodeReply(std::string_view bytes)
{
    return Json::from_msgpack(bytes).get<ToolReply>();
}

} // namespace leash
