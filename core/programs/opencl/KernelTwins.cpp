#include "core/programs/opencl/KernelTwins.h"

#include "core/base/Cache.h"
#include "core/cutting/dispatch/CutKernel.h"
#include "core/cutting/driver/Compiler.h"
#include "core/kernel/findings/CheckRequest.h"
#include "core/kernel/model/BuildOptions.h"
#include "core/kernel/model/KernelTool.h"
#include "core/programs/guest/Isolation.h"
#include "core/programs/link/FatalTwins.h"
#include "core/programs/opencl/Session.h"
#include "core/programs/opencl/TrialCache.h"

namespace leash::layer {
namespace {

/// PoCL compiles again for each local size, and can abort on one alone.
bool compilesForEachSize(const DeviceInfo& device)
{
    return device.platform == "Portable Computing Language";
}

} // namespace

KernelTwins::KernelTwins(std::shared_ptr<SurveyedSource> source, cl_program original, Signature signature,
                         Analysis analysis)
    : m_source(std::move(source))
    , m_original(original)
    , m_signature(std::move(signature))
    , m_analysis(std::move(analysis))
    , m_profile(KernelProfile::recall(profileKey()))
{
}

std::string KernelTwins::keyOf(std::string_view what) const
{
    return fmt::format("{} of {} in {}", what, m_signature.name, m_source->name);
}

std::uint64_t KernelTwins::numberOf(Protection cut) const
{
    return std::hash<std::string>()(keyOf(nameOf(cut))) | 1;
}

void KernelTwins::check(const Launch& launch) const
{
    const auto& text = m_source->written.empty() ? m_source->request.source : m_source->written;
    if (!text.empty() && !session().isEarlyBuild(m_signature.name, text, m_source->name))
        return;
    // Even one that was checked before: the supervisor recalls its findings, and keeps its source for the history.
    JournalEntry entry{.checks = {{m_source->name, encode(CheckRequest{.launches = {{launch}}}), m_signature}}};
    if (!m_source->isInJournal)
        entry.sources[m_source->name] = {encode(m_source->request), m_source->written, deviceContext().device().info};
    session().report(entry);
    m_source->isInJournal = true;
}

void KernelTwins::foresee(bool isLikelyToBeLaunched)
{
    const auto most = protectionOf(m_signature.name, m_analysis, session().layerSettings().cut).protection;
    if (m_profile.cut != Protection::Whole)
        prepare(std::min(m_profile.cut, most), m_profile.local);
    else if (isLikelyToBeLaunched && !m_analysis.work && !compilesForEachSize(deviceContext().device().info))
        prepare(most, {});
}

KernelTwins::Twin& KernelTwins::twinFor(Protection cut, const Size3& local)
{
    const auto size = compilesForEachSize(deviceContext().device().info) ? std::optional(local) : std::nullopt;
    const std::scoped_lock lock(m_twinsMutex);
    const auto [entry, isNew] = m_twins.try_emplace({cut, size});
    if (isNew) {
        entry->second.cut = cut;
        entry->second.local = size;
    }
    return entry->second;
}

bool KernelTwins::prepare(Protection cut, const Size3& local)
{
    if (!needsTwin(m_analysis, cut))
        return true;
    auto& twin = twinFor(cut, local);
    if (!twin.isBegun.exchange(true)) {
        session().background.post(shared_from_this(), [&twin](KernelTwins& twins) {
            const std::scoped_lock lock(twin.mutex);
            if (twin.cut <= twins.rewritten().mostProtection)
                twins.tryOut(twin);
            twin.wasTried = true;
            // A CPU's driver needs its compiler even to load a binary.
            if (const auto& device = twins.deviceContext().device();
                twin.trial && device.info.type == DeviceType::Gpu) {
                twins.load(twin);
                device.pinned->page();
            }
        });
    }
    return twin.wasTried;
}

const Analysis& KernelTwins::rewritten()
{
    const std::scoped_lock lock(m_rewritingMutex);
    if (m_rewritten)
        return *m_rewritten;
    const auto key = keyOf("twins");
    if (const auto cached = cache::find(key))
        return m_rewritten.emplace(decodeReply(*cached).analyses.at(m_signature.name));

    auto request = m_source->request;
    request.rewrite = true;
    request.kernels = {m_signature.name};
    ToolReply reply;
    withUnseenChildren([&] { reply = askKernelTool(request); });
    if (!reply.analyses.contains(m_signature.name))
        return m_rewritten.emplace(Analysis{.obstacle = reply.errors.at(0)});
    cache::store(key, encode(ToolReply{.analyses = reply.analyses}));
    return m_rewritten.emplace(reply.analyses.at(m_signature.name));
}

TrialBuild KernelTwins::trialOf(const Twin& twin)
{
    const auto& analysis = rewritten();
    const bool isResumable = twin.cut == Protection::Resumable;
    const bool takesOnlyValuesAndPointers = std::ranges::all_of(
        m_signature.parameters, [](const Parameter& parameter) { return parameter.kind <= ParameterKind::Local; });
    return {deviceContext().device().info,
            isResumable ? analysis.resumableTwin.value().source : analysis.rangeTwin.value(),
            BuildOptions(m_source->request.options).flagsForTwin(),
            isResumable,
            takesOnlyValuesAndPointers,
            twin.local};
}

void KernelTwins::tryOut(Twin& twin)
{
    if (twin.trial || twin.program)
        return;
    twin.trial = fatalTwins::contains(numberOf(twin.cut))
        ? TrialBuild::Result{.log = "a program died while it ran, in an earlier run"}
        : resultOf(trialOf(twin));
    twin.wasTried = true;
}

void KernelTwins::load(Twin& twin)
{
    if (twin.program || (twin.trial && twin.trial->report.outcome != BuildOutcome::Ok))
        return;
    const auto& device = deviceContext().device();
    if (!twin.trial) {
        const auto trial = trialOf(twin);
        const auto built = Compiler(device).build(trial.source, trial.options);
        twin.program = built.program;
        twin.trial = {.log = built.log};
        return;
    }
    const auto& binary = twin.trial->binary;
    const cl::Program program(device.context, {device.handle}, {{binary.begin(), binary.end()}});
    program.build({device.handle}, twin.trial->report.options.c_str());
    twin.program = program;
    twin.trial->binary = {};
}

std::optional<cl::Kernel> KernelTwins::ForSize::kernel(const std::string& name, Protection protection)
{
    if (protection == Protection::Whole)
        return cl::Kernel(cl::Program(m_twins.m_original, true), name.c_str());
    try {
        auto& twin = m_twins.twinFor(protection, m_local);
        const std::scoped_lock lock(twin.mutex);
        m_twins.tryOut(twin);
        m_twins.load(twin);
        if (twin.program)
            return cl::Kernel(*twin.program, name.c_str());
        m_lastComplaint = firstErrorIn(twin.trial.value().log);
    } catch (const std::exception&) {
        m_lastComplaint = session().describeFault();
    }
    return std::nullopt;
}

} // namespace leash::layer
