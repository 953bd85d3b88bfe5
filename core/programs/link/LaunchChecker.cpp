#include "core/programs/link/LaunchChecker.h"

#include "core/base/Cache.h"
#include "core/kernel/findings/AllowComments.h"
#include "core/kernel/findings/CheckRequest.h"
#include "core/kernel/model/KernelTool.h"

#include <fmt/format.h>

namespace leash {

std::optional<std::vector<Finding>> LaunchCheck::recall() const
{
    const auto stored = cache::find(cacheKey());
    return stored ? std::optional(Json::from_msgpack(*stored).get<std::vector<Finding>>()) : std::nullopt;
}

std::vector<Finding> LaunchCheck::carryOut() const
{
    const auto request = decodeRequest(source->request);
    auto whole = decodeCheckRequest(launch).launches.at(0);
    whole.kernel = kernel;
    auto findings = checkLaunch(request, whole, source->device);
    dropSilenced(findings, {.path = request.path, .source = source->written});
    for (auto& finding : findings)
        finding.kernel = kernel.name;
    cache::store(cacheKey(), pack(findings));
    return findings;
}

std::string LaunchCheck::cacheKey() const
{
    return fmt::format("findings of {} in {}", cache::digest(launch), sourceName);
}

void to_json(Json& json, const LaunchCheck& order)
{
    json = {order.sourceName,        order.launch,
            order.kernel.name,       order.kernel.where.file,
            order.kernel.where.line, order.kernel.requiredLocal};
}

void from_json(const Json& json, LaunchCheck& order)
{
    order.sourceName = json.at(0);
    order.launch = json.at(1);
    order.kernel = {.name = json.at(2), .where = {json.at(3), json.at(4)}};
    json.at(5).get_to(order.kernel.requiredLocal);
}

void LaunchChecker::add(LaunchCheck order)
{
    constexpr std::size_t mostWaiting = 64;
    const std::scoped_lock lock(m_mutex);
    ++m_outcome.unchecked;
    if (m_orders.size() < mostWaiting)
        m_orders.push_back(std::move(order));
    if (!m_thread.joinable())
        m_thread = std::jthread([this](const std::stop_token& stop) { serve(stop); });
    m_changed.notify_all();
}

LaunchChecker::Outcome LaunchChecker::finish()
{
    constexpr Duration timeToBegin = 700ms;
    constexpr Duration timeToEnd = 3s;
    std::unique_lock lock(m_mutex);
    m_lastStart = Clock::now() + timeToBegin;
    m_changed.wait_for(lock, timeToEnd, [&] { return m_orders.empty(); });
    m_thread.request_stop();
    return m_outcome;
}

void LaunchChecker::serve(const std::stop_token& stop)
{
    std::unique_lock lock(m_mutex);
    while (m_changed.wait(lock, stop, [&] { return !m_orders.empty(); }) && !stop.stop_requested()) {
        const auto& order = m_orders.front();
        lock.unlock();
        std::optional<std::vector<Finding>> findings;
        try {
            findings = order.carryOut();
        } catch (const std::exception&) {
            findings.reset();
        }
        lock.lock();
        if (findings) {
            std::ranges::move(*findings, std::back_inserter(m_outcome.findings));
            --m_outcome.unchecked;
        }
        m_orders.pop_front();
        if (m_lastStart && Clock::now() > *m_lastStart)
            m_orders.clear();
        m_changed.notify_all();
    }
}

} // namespace leash
