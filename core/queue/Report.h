#pragma once

#include "core/base/Error.h"
#include "core/base/Json.h"
#include "core/kernel/Protection.h"
#include "core/kernel/Signature.h"
#include "core/throttle/Cap.h"

namespace leash {

struct KernelReport {
    std::string name;
    std::uint64_t launches = 0;
    std::uint64_t dispatches = 0;
    Protection protection = Protection::Whole;
    bool exact = true;
    std::optional<std::string> reason; // why it has less protection than it could need, or is not exact
};

struct BuildReport {
    enum class Outcome { Ok, Error, Timeout, Crash, Memory };

    std::string options;
    Outcome outcome = Outcome::Crash; // what it was if the worker never said otherwise
    Duration took{};
};

struct Finding {
    std::string id;
    bool isError = true;
    Remark remark;
};

/// How a job went. docs/jobs.md describes its JSON.
struct Report {
    ExitStatus exitStatus = ExitStatus::RunFailed;
    std::optional<std::string> message; // why it is not done
    std::string device;
    Duration wall{};
    Duration elapsed{}; // from the first dispatch to the last
    double share = 0;
    Cap deviceCap;
    Cap jobCap;
    std::uint64_t dispatches = 0;
    Duration median{};
    Duration p99{};
    Duration longest{};
    bool usedHostClock = false;
    std::vector<KernelReport> kernels;
    std::vector<BuildReport> builds;
    std::vector<Finding> findings;
    std::vector<std::string> checked; // the buffers that met their `expect`
    std::vector<std::string> saved;

    static Report ofFailure(ExitStatus status, std::string why) { return {status, std::move(why)}; }

    /// "done", "failed", "cancelled" or "timed-out".
    std::string_view status() const;
};

void to_json(Json& json, const Report& report);
void from_json(const Json& json, Report& report);

NLOHMANN_JSON_SERIALIZE_ENUM(
    Protection, {{Protection::Whole, "whole"}, {Protection::Range, "range"}, {Protection::Resumable, "resumable"}})

/// A few lines for people: share, dispatch times, protection, and what was checked and saved.
std::vector<std::string> summaryOf(const Report& report);

} // namespace leash
