#include "core/programs/opencl/ProtectionReporter.h"

#include "core/programs/opencl/Session.h"

namespace leash::layer {

bool ProtectionReporter::add(const KernelReport& kernel)
{
    const std::scoped_lock lock(m_mutex);
    auto& declared = m_declared[kernel.name];
    if (std::ranges::any_of(declared, [&](const KernelReport& known) {
            return known.protection == kernel.protection && known.way == kernel.way && known.exact == kernel.exact
                && known.reason.has_value() == kernel.reason.has_value();
        }))
        return false;
    declared.push_back(kernel);
    session().report({.kernels = {kernel}});
    return true;
}

} // namespace leash::layer
