#include "core/layer/Twins.h"

#include "core/base/Cache.h"
#include "core/check/Conversation.h"
#include "core/kernel/BuildOptions.h"
#include "core/kernel/KernelTool.h"
#include "core/layer/Session.h"
#include "core/layer/Trial.h"
#include "core/opencl/Compiler.h"

namespace leash::layer {
namespace {

cl::Program programFrom(const Device& device, const TrialBuild::Result& trial)
{
    cl::Program program(device.context, {device.handle}, {{trial.binary.begin(), trial.binary.end()}});
    program.build({device.handle}, trial.report.options.c_str());
    return program;
}

} // namespace

Twins::Twins(std::shared_ptr<Site> site, cl_program original, const Origin& origin, const std::string& name)
    : m_site(std::move(site))
    , m_original(original)
    , m_written(origin.units.size() == 1 ? origin.units.front().written : "")
{
    const auto key = cacheKeyFor(m_site->device().info, fmt::format("analysis of {} in {}", name, origin.identity()));
    ToolReply reply;
    if (const auto cached = cache::find(key)) {
        const auto conversation = Json::from_msgpack(*cached);
        m_request = decodeRequest(conversation.at(0).get<std::string>());
        reply = decodeReply(conversation.at(1).get<std::string>());
    } else {
        m_request = origin.request(*m_site);
        m_request.rewrite = true;
        m_request.kernels = {name};
        reply = askWithMacros(*m_site, m_request);
        std::erase_if(reply.signatures, [&](const Signature& signature) { return signature.name != name; });
        // An error without a line is the tool's own, and may not recur.
        if (reply.errors.empty() || reply.errors.front().where.line > 0)
            cache::store(key, pack(Json::array({encode(m_request), encode(reply)})));
    }
    if (!reply.errors.empty())
        throw unreadable(reply.errors.front());
    if (reply.signatures.empty())
        throw unreadable({.text = "Clang does not find the kernel"});
    m_signature = reply.signatures.front();
    m_analysis = reply.analyses.at(name);
}

void Twins::expect(const Size3& local)
{
    // PoCL compiles again for each local size, and can abort on one alone.
    if (m_site->device().info.platform == "Portable Computing Language")
        m_localSize = local;
}

void Twins::check(const Launch& launch) const
{
    // Even one that was checked before: the supervisor recalls its findings, and keeps its source for the history.
    const LaunchCheck order{encode(CheckRequest{m_request, {{launch}}}), m_signature, m_site->device().info, m_written};
    session().report({.checks = {order}});
}

std::optional<cl::Kernel> Twins::kernel(const std::string& name, Protection protection)
{
    if (protection == Protection::Whole)
        return cl::Kernel(cl::Program(m_original, true), name.c_str());
    try {
        if (const auto [twin, isNew] = m_programs.try_emplace({protection, m_localSize}); isNew)
            twin->second = build(protection);
        const auto& program = m_programs.at({protection, m_localSize});
        return program ? std::optional(cl::Kernel(*program, name.c_str())) : std::nullopt;
    } catch (const std::exception&) {
        m_lastComplaint = describeFault();
        return std::nullopt;
    }
}

std::optional<cl::Program> Twins::build(Protection protection)
{
    const auto& device = m_site->device();
    const bool isResumable = protection == Protection::Resumable;
    TrialBuild trial{device.info, isResumable ? m_analysis.resumableTwin.value().source : m_analysis.rangeTwin.value(),
                     BuildOptions(m_request.options).flagsForTwin(), isResumable};

    trial.triesLaunch = std::ranges::all_of(
        m_signature.parameters, [](const Parameter& parameter) { return parameter.kind <= ParameterKind::Local; });
    trial.localSize = m_localSize;

    const auto result = resultOf(trial);
    if (!result) {
        const auto built = Compiler(device).build(trial.source, trial.options);
        m_lastComplaint = firstErrorIn(built.log);
        return built.program;
    }
    if (result->report.outcome == BuildReport::Outcome::Ok)
        return programFrom(device, *result);
    m_lastComplaint = firstErrorIn(result->log);
    return std::nullopt;
}

} // namespace leash::layer
