#pragma once

#include "core/cutting/driver/Device.h"

namespace leash {

/// The extensions and the optional features of OpenCL C that a device has.
class OptionalFeatures {
public:
    explicit OptionalFeatures(const Device& device);

    /// Build options under which the kernel tool takes only what the device says that it has.
    std::vector<std::string> restricted(std::vector<std::string> options) const;

    /// Whether the driver may lack a built-in function in the form that these options call for, which only it can tell.
    bool mayLackBuiltins(const std::vector<std::string>& options, std::string_view source) const;

    /// For an error that the tool has only under those options: which feature it is about, as the end of a sentence.
    std::string explain(std::string_view error) const;

private:
    const DeviceInfo& m_device;
    std::vector<std::string> m_names;
    bool m_listsFeatures = false; // as devices do from OpenCL 3.0 on
};

} // namespace leash
