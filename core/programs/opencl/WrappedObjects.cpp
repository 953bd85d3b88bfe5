#include "core/programs/opencl/WrappedObjects.h"

#include "core/programs/opencl/DeviceScheduler.h"
#include "core/programs/opencl/Session.h"

namespace leash::layer {

KernelOnDevice::KernelOnDevice(WrappedProgram& program, const std::string& name, cl_device_id device)
    : scheduler(session().schedulerOf(rootOf(device)))
    , report{.name = name}
    , counts(scheduler.counts().of(name))
{
    try {
        twins = program.surveyOn(device)->twinsOf(name);
        report = protectionOf(name, twins->analysis(), session().layerSettings().cut);
    } catch (const std::exception&) {
        report.reason = session().describeFault();
    }
    if (report.protection != Protection::Whole)
        profiler = std::make_shared<KernelProfiler>(twins->analysis(), scheduler.slice(), twins->profileKey(),
                                                    twins->profile());
    scheduler.announce();
}

Way KernelOnDevice::wayOf(const Forecast& forecast, const Size3& local) const
{
    auto way = profiler->chooser().choose(forecast, scheduler.sliceInForce());
    if (!twins->prepare(std::min(way.cut, report.protection), local) && way.isBearableUncut)
        way.cut = Protection::Whole;
    return way;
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

ProgramOrigin WrappedProgram::originOn(cl_device_id device) const
{
    const auto root = rootOf(device);
    const std::scoped_lock lock(m_mutex);
    const auto found = m_origins.find(root);
    return found == m_origins.end() ? ProgramOrigin::unknown("it was not built from OpenCL C source") : found->second;
}

void WrappedProgram::setOrigin(cl_device_id device, ProgramOrigin origin)
{
    const auto root = rootOf(device);
    const std::scoped_lock lock(m_mutex);
    m_origins[root] = std::move(origin);
    m_kernels.clear();
    m_surveys.clear();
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
    m_surveys.clear();
}

std::shared_ptr<KernelOnDevice> WrappedProgram::kernelOn(cl_device_id device, const std::string& name)
{
    const std::scoped_lock lock(m_mutex);
    auto& kernel = m_kernels[{device, name}];
    if (!kernel)
        kernel = std::make_shared<KernelOnDevice>(*this, name, device);
    return kernel;
}

std::shared_ptr<SourceSurvey> WrappedProgram::surveyOn(cl_device_id device)
{
    const std::scoped_lock lock(m_mutex);
    if (!m_surveys.contains(device)) {
        auto origin = originOn(device);
        if (origin.unknownBecause)
            throw Error(ExitStatus::BuildFailed, "{}", *origin.unknownBecause);
        const auto deviceContext = session().deviceContextOf(context, device);
        m_surveys.emplace(device, std::make_shared<SourceSurvey>(deviceContext, built(), std::move(origin)));
    }
    return m_surveys.at(device);
}

void WrappedProgram::lookAhead(const std::vector<cl_device_id>& devices) noexcept
try {
    // A context can have many devices that the program never uses.
    if (!devices.empty() && !session().schedulerOf(rootOf(devices.front())).isSynchronous())
        session().beginSurvey(surveyOn(devices.front()));
} catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the first launch will meet the same fault, and say so
}

cl_device_id rootOf(cl_device_id device)
{
    cl_device_id parent = nullptr;
    clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), static_cast<void*>(&parent), nullptr);
    return parent ? rootOf(parent) : device;
}

} // namespace leash::layer
