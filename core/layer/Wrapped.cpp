#include "core/layer/Wrapped.h"

#include "core/layer/Lane.h"
#include "core/layer/Session.h"

namespace leash::layer {
namespace {

KernelReport protectionFor(const std::string& name, const Analysis& analysis, Protection most)
{
    const auto needed = analysis.longLoop ? Protection::Resumable : Protection::Range;
    const auto possible = analysis.resumableTwin ? Protection::Resumable
        : analysis.rangeTwin                     ? Protection::Range
                                                 : Protection::Whole;
    KernelReport report{.name = name, .protection = std::min({needed, possible, most})};
    if (report.protection < needed) {
        report.reason = most <= possible ? fmt::format("limited by --protection {}", nameOf(most))
                                         : analysis.obstacle.value_or(Remark{}).full();
    }
    return report;
}

} // namespace

KernelOnDevice::KernelOnDevice(const WrappedProgram& program, const Origin& origin, const std::string& name,
                               cl_device_id device)
    : lane(session().laneOf(rootOf(device)))
    , report{.name = name}
    , counts(lane.counts().of(name))
    , costs(std::make_shared<KernelCosts>(lane.device(), lane.slice()))
{
    try {
        if (origin.unknownBecause)
            throw Error(ExitStatus::BuildFailed, "{}", *origin.unknownBecause);
        twins.emplace(session().siteOf(program.context, device), program.built(), origin, name);
        report = protectionFor(name, twins->analysis(), session().attachment().cut.mostProtection);
    } catch (const std::exception&) {
        report.reason = describeFault();
    }
}

bool KernelOnDevice::isFirstOfShape(const Geometry& geometry)
{
    constexpr std::size_t shapesChecked = 4;
    const std::scoped_lock lock(shapesMutex);
    if (shapes.size() == shapesChecked || std::ranges::count(shapes, geometry) > 0)
        return false;
    shapes.push_back(geometry);
    return true;
}

Origin WrappedProgram::originOn(cl_device_id device) const
{
    const auto root = rootOf(device);
    const std::scoped_lock lock(m_mutex);
    const auto found = m_origins.find(root);
    return found == m_origins.end() ? Origin::unknown("it was not built from OpenCL C source") : found->second;
}

void WrappedProgram::setOrigin(cl_device_id device, Origin origin)
{
    const auto root = rootOf(device);
    const std::scoped_lock lock(m_mutex);
    m_origins[root] = std::move(origin);
    m_kernels.clear();
}

WrappedProgram::Origins WrappedProgram::origins() const
{
    const std::scoped_lock lock(m_mutex);
    return m_origins;
}

void WrappedProgram::setOrigins(Origins origins)
{
    const std::scoped_lock lock(m_mutex);
    m_origins = std::move(origins);
    m_kernels.clear();
}

std::shared_ptr<KernelOnDevice> WrappedProgram::kernelOn(cl_device_id device, const std::string& name)
{
    const std::scoped_lock lock(m_mutex);
    auto& kernel = m_kernels[{device, name}];
    if (!kernel)
        kernel = std::make_shared<KernelOnDevice>(*this, originOn(device), name, device);
    return kernel;
}

cl_device_id rootOf(cl_device_id device)
{
    cl_device_id parent = nullptr;
    clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), static_cast<void*>(&parent), nullptr);
    return parent ? rootOf(parent) : device;
}

} // namespace leash::layer
