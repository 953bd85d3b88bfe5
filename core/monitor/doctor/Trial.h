#pragma once

#include "core/base/Process.h"
#include "core/monitor/doctor/Diagnosis.h"
#include "core/monitor/sensors/Telemetry.h"

namespace leash {

/// The product on one of the user's own devices, for `doctor --report`. Its jobs have a board and a history of their
/// own, which go with it. Each part adds to the figures.
class Trial {
public:
    Trial(fs::path gpuleash, DeviceInfo device);
    Trial(const Trial&) = delete;
    Trial& operator=(const Trial&) = delete;
    ~Trial();

    /// The examples, small enough to be harmless whole, against the same cut at their finest.
    Diagnoses exactness();

    /// These two need cutting to work, so they are left out unless that went well.
    Diagnoses caps();
    Diagnoses neighbour();

    const Json& figures() const { return m_figures; }

private:
    using Words = std::vector<std::string>;

    /// What a job's report says that matters here. `meanwhile` is called for as long as the job runs.
    Json runJob(const std::string& command, const Words& words, const std::function<void()>& meanwhile = {}) const;
    Json runLongJob(const std::string& cap, Duration length, const std::function<void()>& meanwhile) const;
    Words framesCommand(Duration length, Duration period) const;
    Json frames() const;
    void addLoad(std::vector<std::pair<Instant, double>>& loads);
    Diagnosis judgeCap(const std::string& what, int cap, const Json& figures) const;

    fs::path m_gpuleash;
    DeviceInfo m_device;
    fs::path m_folder;
    Environment m_environment;
    Board m_board;
    Telemetry m_telemetry{m_board};
    bool m_isCuttingSound = false;
    Json m_figures;
};

} // namespace leash
