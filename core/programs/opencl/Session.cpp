#include "core/programs/opencl/Session.h"

#include "core/programs/opencl/Exit.h"
#include "core/programs/opencl/Guest.h"
#include "core/programs/opencl/Lane.h"

namespace leash::layer {

void Session::begin(Attachment attachment)
{
    instance = new Session(std::move(attachment));
}

Session::Session(Attachment attachment)
    : m_attachment(std::move(attachment))
{
}

void Session::note(const std::string& text)
{
    constexpr std::size_t mostNotes = 20;
    const std::scoped_lock lock(m_notesMutex);
    if (m_notes.size() < mostNotes && m_notes.insert(text).second)
        report({.notes = {text}});
}

void Session::noteFault() noexcept
{
    note("work may have gone past the leash, which had a fault of its own: " + describeFault());
}

Lane& Session::laneOf(cl_device_id device)
{
    const std::scoped_lock lock(m_mutex);
    if (!m_lanes.contains(device)) {
        const auto info = infoOf(cl::Device(device, true));
        withSignalsBlocked([&] { m_lanes.emplace(device, std::make_unique<Lane>(info, m_attachment)); });
        prepareForExit();
    }
    return *m_lanes.at(device);
}

std::shared_ptr<Site> Session::siteOf(cl_context context, cl_device_id device)
{
    const std::scoped_lock lock(m_mutex);
    std::erase_if(m_sites, [](const auto& entry) { return entry.second.expired(); });
    auto& known = m_sites[{context, device}];
    auto site = known.lock();
    if (!site)
        known = site = std::make_shared<Site>(cl::Context(context, true), cl::Device(device, true));
    return site;
}

void Session::beginSurvey(const std::shared_ptr<Survey>& survey)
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

std::vector<Lane*> Session::lanes()
{
    std::vector<Lane*> all;
    const std::scoped_lock lock(m_mutex);
    for (const auto& [device, lane] : m_lanes)
        all.push_back(lane.get());
    return all;
}

void Session::settle()
{
    attempt([&] { std::ranges::for_each(lanes(), &Lane::settle); });
}

void Session::flush()
{
    attempt([&] { std::ranges::for_each(lanes(), &Lane::flush); });
}

std::string describeFault()
{
    try {
        throw;
    } catch (const cl::Error& error) {
        return describe(error);
    } catch (const std::exception& error) {
        return error.what();
    }
}

} // namespace leash::layer
