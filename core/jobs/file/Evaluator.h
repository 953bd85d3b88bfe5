#pragma once

#include "core/jobs/file/JobFile.h"

#include <set>

namespace leash {

/// Works out a job's expressions, which can name its scalar entries and `device_speed`.
class Evaluator {
public:
    Evaluator(const JobFile& job, double deviceSpeed);

    Number number(const Amount& amount);

    /// A number that this type can hold.
    Number numberOf(Scalar scalar, const Amount& amount);

    /// A whole number of at least `least`.
    std::uint64_t whole(const Amount& amount, std::uint64_t least = 1);

    bool wasNamed(const std::string& entry) const { return m_values.contains(entry); }

private:
    Number valueOf(const std::string& name, const Amount& user);
    Number calculate(const std::string& expression, const Amount& amount);

    const JobFile& m_job;
    double m_deviceSpeed;
    std::map<std::string, std::optional<Number>> m_values; // empty while it is being worked out
    int m_depth = 0;
};

} // namespace leash
