#include "core/programs/opencl/KernelProfiler.h"

#include "core/programs/opencl/Session.h"

#include <bit>

namespace leash::layer {

KernelProfiler::KernelProfiler(const Analysis& analysis, Duration slice, std::string key, KernelProfile profile)
    : m_chooser(analysis, session().layerSettings().cut, slice, profile)
    , m_key(std::move(key))
    , m_profile(std::move(profile))
{
}

KernelProfile KernelProfiler::profile() const
{
    const std::scoped_lock lock(m_mutex);
    return m_profile;
}

void KernelProfiler::noteTwin(const CutKernel& kernel, const Cutter& cutter)
{
    m_chooser.noteSlowdown(kernel.slowdown());
    const std::scoped_lock lock(m_mutex);
    m_profile.cut = kernel.cut();
    m_profile.local = kernel.launch().geometry.local;
    m_profile.fuel = cutter.memory();
}

void KernelProfiler::learn(const Forecast& launch, const Way& way, Duration took, Duration longestDispatch)
{
    m_chooser.learn(launch, way, took, longestDispatch);
    const bool wasCut = way.cut != Protection::Whole;
    if (!wasCut && !way.isTrusted)
        return;
    const std::scoped_lock lock(m_mutex);
    const auto credit = m_profile.credit;
    m_chooser.revise(m_profile);
    // The program may die at any time, so the supervisor hears of it as we go, though ever less often.
    if (m_profile.credit != credit || (wasCut && std::has_single_bit(++m_cutLaunches)))
        session().report({.profiles = {{m_key, m_profile.bytes()}}});
}

} // namespace leash::layer
