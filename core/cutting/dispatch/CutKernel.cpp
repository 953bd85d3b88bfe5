#include "core/cutting/dispatch/CutKernel.h"

#include "core/base/Text.h"
#include "core/cutting/dispatch/RangeCutter.h"
#include "core/cutting/dispatch/ResumableCutter.h"
#include "core/cutting/dispatch/WholeCutter.h"
#include "core/kernel/model/FoundFault.h"
#include "core/kernel/model/LocalSize.h"

namespace leash {
namespace {

Protection below(Protection protection)
{
    return protection == Protection::Resumable ? Protection::Range : Protection::Whole;
}

std::string limitOf(const CutOptions& options)
{
    return fmt::format("limited by --protection {}", nameOf(options.mostProtection));
}

} // namespace

KernelReport protectionOf(const std::string& name, const Analysis& analysis, const CutOptions& options)
{
    KernelReport report{.name = name, .protection = std::min(analysis.mostProtection, options.mostProtection)};
    if (report.protection < analysis.neededProtection()) {
        report.reason = options.mostProtection <= analysis.mostProtection ? limitOf(options)
                                                                          : analysis.obstacle.value_or(Remark{}).full();
    }
    return report;
}

bool needsTwin(const Analysis& analysis, Protection cut)
{
    return cut == Protection::Resumable || (cut == Protection::Range && analysis.seesLaunch);
}

CutKernel::CutKernel(Launch launch, Protection wanted, Builds& builds, const Device& device, const CutOptions& options)
    : m_launch(std::move(launch))
    , m_builds(builds)
    , m_analysis(builds.analysisOf(m_launch.kernel.name))
    , m_device(device)
    , m_options(options)
    , m_wanted(wanted)
{
    if (options.mostProtection < wanted)
        m_reasons.push_back(limitOf(options));
    settleOn(std::min(wanted, options.mostProtection));
}

bool CutKernel::isTwin() const
{
    // If the compiler fails on every twin of an unbounded loop, a job should find that out and try other options.
    const bool testsCompiler = !m_options.force && m_analysis.unboundedLoop && m_hasLostTwin;
    return needsTwin(m_analysis, m_cut) || (m_cut == Protection::Range && testsCompiler);
}

double CutKernel::slowdown() const
{
    // A CPU runs a group's work-items one after another, and at a meeting each puts all of its variables away.
    constexpr double ofMeetingsOnCpu = 8;
    const bool meets = m_cut == Protection::Resumable && m_resumable->hasMeetings;
    return meets && m_device.info.type == DeviceType::Cpu ? ofMeetingsOnCpu : 1;
}

void CutKernel::settleOn(Protection most)
{
    for (m_cut = most;; m_cut = below(m_cut)) {
        auto obstacle = obstacleTo(m_cut);
        if (!obstacle) {
            checkIsSafe(m_cut);
            obstacle = tryBuild(m_cut);
        }
        if (!obstacle)
            return;
        if (std::ranges::count(m_reasons, *obstacle) == 0)
            m_reasons.push_back(*obstacle);
    }
}

void CutKernel::stepDown(const std::string& why)
{
    m_reasons.push_back(Remark{m_launch.kernel.where, "the device would not run the rewritten kernel: " + why}.full());
    settleOn(below(m_cut));
}

std::optional<std::string> CutKernel::obstacleTo(Protection protection)
{
    if (protection == Protection::Whole)
        return std::nullopt;
    const bool needsWriting = protection <= m_analysis.mostProtection && isTwin();
    const auto& analysis = needsWriting ? m_builds.rewritten(m_launch.kernel.name) : m_analysis;
    if (protection > analysis.mostProtection)
        return analysis.obstacle.value_or(Remark{}).full();
    m_resumable = analysis.resumableTwin ? &*analysis.resumableTwin : nullptr;

    const auto& wait = m_analysis.waitsForOtherGroups;
    if (wait && m_launch.geometry.groupCount() > 1 && (protection == Protection::Range || !poolLimits()))
        return Remark{*wait, "this loop may wait for other work-groups, so all of them must run together"}.full();
    if (protection == Protection::Range)
        return std::nullopt;

    if (!poolLimits()) {
        return Remark{m_analysis.longLoop.value_or(SourceLine{}),
                      fmt::format("one group's state needs {}, and the limit is {}", formatBytes(stateBytesPerSlot()),
                                  formatBytes(stateLimit(m_device.info)))}
            .full();
    }
    const auto& inexact = m_resumable->inexact;
    return m_options.exact && inexact ? std::optional(inexact->full()) : std::nullopt;
}

std::optional<std::string> CutKernel::tryBuild(Protection protection)
{
    auto kernel = m_builds.kernel(m_launch.kernel.name, isTwin() ? protection : Protection::Whole);
    m_hasLostTwin |= !kernel;
    if (!kernel)
        return Remark{m_launch.kernel.where, "the driver rejected the rewritten kernel: " + m_builds.lastComplaint()}
            .full();
    m_kernel = std::move(*kernel);

    const auto largestGroup = m_kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(m_device.handle);
    if (m_launch.localIsOurs && m_launch.geometry.groupSize() > largestGroup)
        m_launch.geometry.local = chooseLocal(m_launch.geometry.global, m_device.info, largestGroup);

    // Some drivers abort the process rather than refuse a kernel with too much local memory.
    auto localBytes = m_kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(m_device.handle);
    for (const auto bytes : localArgumentBytes())
        localBytes += bytes;
    if (localBytes <= m_device.info.localBytes)
        return std::nullopt;
    const Remark shortage{m_launch.kernel.where,
                          fmt::format("{} needs {} of local memory, and the device has {}", m_launch.kernel.name,
                                      formatBytes(localBytes), formatBytes(m_device.info.localBytes))};
    if (!isTwin())
        throw FoundFault({"launch-size", true, {shortage.where, shortage.text + "; use less"}});
    return shortage.full();
}

void CutKernel::checkIsSafe(Protection protection) const
{
    if (m_options.force || protection == Protection::Resumable)
        return;
    const auto work = workPerItem();
    const auto least = work ? leastFirstDispatch(m_device.info, m_launch.geometry, *work, protection) : 0ns;
    const bool isUnbounded = protection == Protection::Whole && m_analysis.unboundedLoop;
    if (!isUnbounded && least <= longestDispatch)
        return;

    // A source that does not compile is the more useful thing to hear about.
    if (!m_builds.lastComplaint().empty())
        m_builds.kernel(m_launch.kernel.name, Protection::Whole);
    if (isUnbounded)
        throw refusal(fmt::format("nothing is known to bound the loop at {}",
                                  m_analysis.unboundedLoop.value_or(SourceLine{}).text()));
    throw refusal(fmt::format("one dispatch is predicted to take at least {}", formatDuration(least)));
}

Error CutKernel::refusal(std::string_view danger) const
{
    return {ExitStatus::Rejected,
            "{} could freeze the device: {}, and its protection is only {}{}. Use --force to run it anyway",
            m_launch.kernel.name,
            danger,
            nameOf(m_cut),
            m_reasons.empty() ? "" : fmt::format(" ({})", fmt::join(m_reasons, "; "))};
}

KernelReport CutKernel::report() const
{
    auto report = protectionOf(m_launch.kernel.name, m_analysis, m_options);
    report.way = m_cut;
    if (!m_reasons.empty()) {
        report.protection = m_cut;
        report.reason = fmt::format("{}", fmt::join(m_reasons, "; "));
    }
    if (m_cut == Protection::Resumable && m_resumable->inexact) {
        report.exact = false;
        report.reason = m_resumable->inexact->full();
    }
    return report;
}

std::optional<double> CutKernel::work() const
{
    const auto perItem = workPerItem();
    const auto items = static_cast<double>(volumeOf(m_launch.geometry.global));
    return perItem ? std::optional(std::max(perItem->most, 1.0) * items) : std::nullopt;
}

std::unique_ptr<Cutter> CutKernel::makeCutter(const Way& way, const KernelProfile& profile) const
{
    const auto& geometry = m_launch.geometry;
    const auto firstHidden = static_cast<cl_uint>(m_launch.kernel.parameters.size());
    if (m_cut == Protection::Whole)
        return std::make_unique<WholeCutter>(m_kernel, geometry);
    if (m_cut == Protection::Range) {
        const auto limits =
            m_options.finest ? RangeSizer::Limits{slice()} : rangeLimits(m_device.info, geometry, way.groups, slice());
        return std::make_unique<RangeCutter>(m_kernel, isTwin() ? std::optional(firstHidden) : std::nullopt, geometry,
                                             limits);
    }
    return std::make_unique<ResumableCutter>(
        m_device, m_kernel,
        ResumableCutter::Setup{firstHidden, geometry, m_resumable->loops, localArgumentBytes(), stateBytesPerSlot(),
                               poolLimits().value(), m_options.finest,
                               profile.local == geometry.local ? profile.fuel : std::nullopt});
}

std::uint64_t CutKernel::stateBytes() const
{
    return m_cut == Protection::Resumable ? stateBytesPerSlot() * poolLimits().value().capacity : 0;
}

std::optional<Interval> CutKernel::workPerItem() const
{
    return m_analysis.work ? std::optional(m_analysis.work->bounds(m_launch.facts())) : std::nullopt;
}

std::vector<std::uint64_t> CutKernel::localArgumentBytes() const
{
    std::vector<std::uint64_t> sizes;
    for (const auto& [position, bytes] : m_launch.localBytes)
        sizes.push_back(bytes);
    return sizes;
}

std::uint64_t CutKernel::stateBytesPerSlot() const
{
    auto localWords = m_resumable->localWords;
    for (const auto bytes : localArgumentBytes())
        localWords += (bytes + 3) / 4;
    return pool::stateBytesPerSlot(m_launch.geometry.groupSize(), m_resumable->wordsPerItem, localWords);
}

std::optional<FuelSizer::Limits> CutKernel::poolLimits() const
{
    const bool allAtOnce = m_analysis.waitsForOtherGroups.has_value();
    auto limits = fuelLimits(m_device.info, m_launch.geometry, stateBytesPerSlot(), slice(), allAtOnce);
    if (limits && m_options.finest && !allAtOnce)
        limits->fewest = 1;
    return limits;
}

} // namespace leash
