#include "core/programs/opencl/ProgramOrigin.h"

#include "core/base/Cache.h"
#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/cutting/driver/Compiler.h"
#include "core/kernel/model/BuildOptions.h"
#include "core/kernel/model/KernelTool.h"
#include "core/programs/guest/Isolation.h"

#include <set>

namespace leash::layer {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProgramOrigin::Unit, source, options, written)

namespace {

constexpr auto sourceName = "<source>";

ToolRequest requestFor(const DeviceContext& deviceContext, const ProgramOrigin::Unit& unit)
{
    const auto& info = deviceContext.device().info;
    return {.path = sourceName,
            .source = unit.source,
            .options = unit.options,
            .addressBits = info.addressBits,
            .hasDoubles = info.hasDoubles,
            .target = twinTargetOf(info)};
}

ProgramOrigin::Unit preprocessed(const DeviceContext& deviceContext, ToolRequest request)
{
    request.onlyPreprocess = true;
    const auto reply = askWithMacros(deviceContext, request);
    if (!reply.errors.empty())
        throw unreadable(reply.errors.front());
    return {reply.preprocessed, BuildOptions(request.options).compilerFlags, request.source};
}

std::string keyOfBinary(std::string_view binary)
{
    return "origin of " + cache::digest(binary);
}

} // namespace

ProgramOrigin ProgramOrigin::ofSource(const std::function<std::shared_ptr<DeviceContext>()>& deviceContext,
                                      const std::string& source, std::string_view options,
                                      const std::map<std::string, std::string>& headers)
{
    Unit unit{source, splitWords(options)};
    const auto isForeign = [](const std::string& flag) { return flag.starts_with("-i") || flag.starts_with("-x"); };
    if (options.find_first_of("\\'") != std::string_view::npos
        || std::ranges::any_of(BuildOptions(unit.options).compilerFlags, isForeign))
        return unknown("drivers differ in how they read its build options");
    if (source.find("include") == std::string::npos)
        return {{std::move(unit)}};

    const auto place = deviceContext();
    auto request = requestFor(*place, unit);
    request.headers = headers;
    try {
        return {{preprocessed(*place, request)}};
    } catch (const Error& error) {
        return unknown(error.what());
    }
}

ProgramOrigin ProgramOrigin::ofLink(const std::vector<ProgramOrigin>& parts, std::string_view options)
{
    ProgramOrigin whole;
    for (const auto& part : parts) {
        if (part.unknownBecause)
            return part;
        whole.units.insert(whole.units.end(), part.units.begin(), part.units.end());
    }
    for (const auto& word : splitWords(options)) {
        const auto hasWord = [&](const Unit& unit) { return std::ranges::count(unit.options, word) > 0; };
        if (word.starts_with("-cl-") && word != "-cl-kernel-arg-info" && !std::ranges::all_of(whole.units, hasWord))
            return unknown(fmt::format("drivers differ in what {} does when linking", word));
    }
    return whole;
}

ProgramOrigin ProgramOrigin::ofBinary(std::string_view binary)
{
    const auto stored = cache::find(keyOfBinary(binary));
    return stored ? ProgramOrigin{Json::from_msgpack(*stored)}
                  : unknown("it came as a binary whose source was never seen");
}

void ProgramOrigin::rememberAs(std::string_view binary) const
{
    if (const auto key = keyOfBinary(binary); !unknownBecause && !binary.empty() && !cache::find(key))
        cache::store(key, pack(units));
}

ToolRequest ProgramOrigin::request(const DeviceContext& deviceContext) const
{
    if (unknownBecause)
        throw Error(ExitStatus::BuildFailed, "{}", *unknownBecause);
    if (units.size() == 1)
        return requestFor(deviceContext, units.front());

    auto linked = requestFor(deviceContext, {.options = BuildOptions(units.at(0).options).compilerFlags});
    for (const auto& unit : units) {
        auto [source, flags, written] = preprocessed(deviceContext, requestFor(deviceContext, unit));
        if (std::multiset(flags.begin(), flags.end()) != std::multiset(linked.options.begin(), linked.options.end()))
            throw Error(ExitStatus::BuildFailed, "its parts were compiled with different options");
        linked.linkedSources.push_back(std::move(source));
    }
    return linked;
}

ProgramOrigin::Unit ProgramOrigin::asOneUnit(const DeviceContext& deviceContext) const
{
    return units.size() == 1 ? units.front() : preprocessed(deviceContext, request(deviceContext));
}

std::string ProgramOrigin::identity() const
{
    return unknownBecause.value_or(pack(units));
}

Error unreadable(const Remark& error)
{
    return {ExitStatus::BuildFailed, "only the driver's compiler accepts this source: {}", error.full()};
}

ToolReply askWithMacros(const DeviceContext& deviceContext, ToolRequest& request)
{
    const Compiler compiler(deviceContext.device());
    const auto flags = BuildOptions(request.options).compilerFlags;
    request.macros.merge(compiler.knownMacros(flags));
    for (ToolReply reply;;) {
        withUnseenChildren([&] { reply = askKernelTool(request); });
        if (reply.macroQuestions.empty())
            return reply;
        request.macros.merge(compiler.macros(reply.macroQuestions, flags));
    }
}

} // namespace leash::layer
