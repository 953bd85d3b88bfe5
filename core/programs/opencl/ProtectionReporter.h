#pragma once

#include "core/jobs/report/Report.h"

#include <mutex>

namespace leash::layer {

/// Tells the supervisor how each kernel is protected, at once in case the program dies.
class ProtectionReporter {
public:
    /// Notes that a kernel runs with this protection. Returns whether that is news.
    bool add(const KernelReport& kernel);

private:
    std::mutex m_mutex;
    std::map<std::string, std::vector<KernelReport>> m_declared;
};

} // namespace leash::layer
