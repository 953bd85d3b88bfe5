#include "core/jobs/runner/StepWay.h"

#include "core/base/Cache.h"
#include "core/kernel/model/CompilerKey.h"

namespace leash {
namespace {

/// Trust is for programs that their authors have tested.
CutOptions withoutTrust(CutOptions options)
{
    options.strict = true;
    return options;
}

} // namespace

StepWay::StepWay(const Launch& launch, const Analysis& analysis, const DeviceInfo& device, CutOptions options)
    : m_profileKey(
          compilerKey(device, fmt::format("profile of {} in {}", launch.kernel.name, analysis.rangeTwin.value_or(""))))
    , m_profile(KernelProfile::recall(m_profileKey))
    , m_forecast(Forecast::of(launch, analysis, device))
    , m_chooser(analysis, withoutTrust(options), options.slice.value_or(device.defaultSlice()), m_profile)
    , m_way(m_chooser.choose(m_forecast, options.slice.value_or(device.defaultSlice())))
{
}

void StepWay::noteDispatch(const CutKernel& kernel, const DispatchRecord& record)
{
    m_took += record.span.length();
    const auto& piece = record.piece;
    if (kernel.cut() != Protection::Resumable && piece.firstGroup + piece.groups == piece.launchGroups)
        m_chooser.learn(m_forecast, m_way, std::exchange(m_took, 0ns), record.span.length());
}

bool StepWay::refine(Duration slice)
{
    const auto way = m_chooser.choose(m_forecast, slice);
    if (way.cut <= m_way.cut)
        return false;
    m_way = way;
    return true;
}

void StepWay::remember(const CutKernel& kernel, const Cutter& cutter)
{
    m_profile = {.cut = kernel.cut(), .local = kernel.launch().geometry.local, .fuel = cutter.memory()};
    m_chooser.revise(m_profile);
    if (kernel.cut() != Protection::Whole)
        cache::store(m_profileKey, m_profile.bytes());
}

} // namespace leash
