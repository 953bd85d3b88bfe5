#include "core/programs/opencl/Session.h"

#include "core/programs/guest/Isolation.h"
#include "core/programs/opencl/DeviceScheduler.h"
#include "core/programs/opencl/Exit.h"

namespace leash::layer {

void Session::begin(LayerSettings layerSettings)
{
    instance = new Session(std::move(layerSettings));
}

DeviceScheduler& Session::schedulerOf(cl_device_id device)
{
    const std::scoped_lock lock(m_mutex);
    if (!m_schedulers.contains(device)) {
        const auto info = infoOf(cl::Device(device, true));
        withSignalsBlocked([&] { m_schedulers.emplace(device, std::make_unique<DeviceScheduler>(*this, info)); });
        prepareForExit();
    }
    return *m_schedulers.at(device);
}

std::shared_ptr<DeviceContext> Session::deviceContextOf(cl_context context, cl_device_id device)
{
    const std::scoped_lock lock(m_mutex);
    std::erase_if(m_deviceContexts, [](const auto& entry) { return entry.second.expired(); });
    auto& known = m_deviceContexts[{context, device}];
    auto deviceContext = known.lock();
    if (!deviceContext)
        known = deviceContext = std::make_shared<DeviceContext>(cl::Context(context, true), cl::Device(device, true));
    return deviceContext;
}

bool Session::isEarlyBuild(const std::string& kernel, const std::string& text, const std::string& build)
{
    constexpr std::size_t few = 8;
    const std::pair key(kernel, std::hash<std::string>()(text));
    const std::scoped_lock lock(m_mutex);
    auto& builds = m_earlyBuilds[key];
    if (builds.size() < few)
        builds.insert(build);
    return builds.contains(build);
}

void Session::beginSurvey(const std::shared_ptr<SourceSurvey>& survey)
{
    survey->begin();
    const std::scoped_lock lock(m_mutex);
    std::erase_if(m_surveys, [](const auto& known) { return known.expired(); });
    m_surveys.push_back(survey);
}

void Session::resumeSurveys()
{
    std::unique_lock lock(m_mutex);
    const auto surveys = m_surveys;
    lock.unlock();
    for (const auto& known : surveys) {
        if (const auto survey = known.lock())
            survey->begin();
    }
}

std::vector<DeviceScheduler*> Session::schedulers()
{
    std::vector<DeviceScheduler*> all;
    const std::scoped_lock lock(m_mutex);
    for (const auto& [device, scheduler] : m_schedulers)
        all.push_back(scheduler.get());
    return all;
}

void Session::settle()
{
    attempt([&] { std::ranges::for_each(schedulers(), &DeviceScheduler::tend); });
}

void Session::flush()
{
    attempt([&] { std::ranges::for_each(schedulers(), &DeviceScheduler::flush); });
}

std::string Session::describeFault() const
{
    try {
        throw;
    } catch (const cl::Error& error) {
        return describe(error);
    } catch (...) {
        return Guest::describeFault();
    }
}

} // namespace leash::layer
