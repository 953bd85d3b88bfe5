#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace leash::layer::vulkan {

/// What a SPIR-V module says about cutting its dispatches. It holds for all of the module's entry points.
struct Shader {
    /// One side of a work-group.
    struct Side {
        std::uint32_t size = 1;
        std::optional<std::uint32_t> constant; // the specialization constant that can replace it
    };

    std::uint32_t hash = 0;
    std::optional<std::string> whyWhole;  // why sending its groups in parts might change the result
    std::optional<double> mostOperations; // of one invocation, if it has no loop
    std::array<Side, 3> sides;

    /// Nothing for one that is only for drawing.
    static std::optional<Shader> read(std::span<const std::uint32_t> code);

    std::uint64_t groupSize(const VkSpecializationInfo* specialization) const;
};

} // namespace leash::layer::vulkan
