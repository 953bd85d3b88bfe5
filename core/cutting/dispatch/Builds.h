#pragma once

#include "core/base/Protection.h"
#include "core/cutting/driver/OpenCl.h"
#include "core/kernel/model/Analysis.h"

namespace leash {

/// A source's kernels on one device: what the kernel tool made of them, and their builds at each level of protection.
class Builds {
public:
    virtual ~Builds() = default;

    /// It need not have the twins.
    virtual const Analysis& analysisOf(const std::string& kernel) const = 0;

    /// With the twins, which may have to be written first.
    virtual const Analysis& rewritten(const std::string& kernel) { return analysisOf(kernel); }

    /// A new kernel object; nothing if the driver rejects the twin. If it rejects the source itself, this throws.
    virtual std::optional<cl::Kernel> kernel(const std::string& name, Protection protection) = 0;

    /// The first thing that the driver said against a twin.
    virtual const std::string& lastComplaint() const = 0;
};

} // namespace leash
