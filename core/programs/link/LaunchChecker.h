#pragma once

#include "core/kernel/findings/Check.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace leash {

/// One of a wrapped program's sources, as it was built for one device.
struct CheckedSource {
    std::string request; // an encoded ToolRequest
    std::string written; // with its comments, which can silence a finding
    DeviceInfo device;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckedSource, request, written, device)

/// A launch of a wrapped program's, for its supervisor to check.
struct LaunchCheck {
    std::string sourceName; // under which the journal has had its source
    std::string launch;     // an encoded CheckRequest of one launch, without the source
    Signature kernel;
    std::shared_ptr<const CheckedSource> source; // for the supervisor to fill in

    /// What an earlier run found.
    std::optional<std::vector<Finding>> recall() const;
    std::vector<Finding> carryOut() const;

private:
    std::string cacheKey() const;
};

void to_json(Json& json, const LaunchCheck& order);
void from_json(const Json& json, LaunchCheck& order);

/// Checks launches beside the program, which never waits for that.
class LaunchChecker {
public:
    void add(LaunchCheck order);

    struct Outcome {
        std::vector<Finding> findings;
        std::size_t unchecked = 0;
    };

    /// Gives what is left a little time, and abandons the rest.
    Outcome finish();

private:
    void serve(const std::stop_token& stop);

    std::mutex m_mutex;
    std::condition_variable_any m_changed;
    std::deque<LaunchCheck> m_orders;
    Outcome m_outcome;
    std::optional<Instant> m_lastStart; // no check begins after this
    std::jthread m_thread;
};

} // namespace leash
