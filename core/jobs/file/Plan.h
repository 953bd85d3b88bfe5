#pragma once

#include "core/base/DeviceInfo.h"
#include "core/jobs/file/Expectation.h"
#include "core/jobs/file/JobFile.h"
#include "core/jobs/file/Shape.h"
#include "core/kernel/model/Launch.h"

#include <functional>

namespace leash {

struct ImageShape {
    enum class Format { Float, Int, UInt, UNorm8 };

    unsigned dimensions = 2;
    Size3 size{1, 1, 1};
    Format format = Format::Float; // always with four channels
};

/// A buffer or an image.
struct MemoryPlan {
    std::string name;
    DataType type;
    std::uint64_t count = 0;
    std::optional<ImageShape> image;
    std::function<Array(std::uint64_t first, std::uint64_t count)> contents; // zeroes, if empty
    bool isUniform = false;                                                  // all of its elements are alike
    Shape shape;                       // in elements, with `count` for its product; an image's is [height, width]
    std::optional<std::string> caveat; // about its count, for a kernel that overruns it
    std::optional<fs::path> save;
    std::optional<Expectation> expectation;

    std::uint64_t bytes() const { return count * type.size; }
};

struct ValueArgument {
    std::string bytes;
};
struct MemoryArgument {
    std::size_t index = 0; // into Plan::memories
};
struct LocalArgument {
    std::uint64_t bytes = 0;
};
struct SamplerArgument {
    enum class Address { None, ClampToEdge, Clamp, Repeat, MirroredRepeat }; // in OpenCL's order

    bool normalized = false;
    bool linear = false;
    Address address = Address::ClampToEdge;
};
using Argument = std::variant<ValueArgument, MemoryArgument, LocalArgument, SamplerArgument>;

struct StepPlan : Launch {
    std::string place;
    std::uint64_t repeat = 1;
    std::vector<Argument> arguments;
    std::optional<std::pair<std::size_t, std::size_t>> swap;
};

/// A job with every size, value and file worked out and checked.
struct Plan {
    std::vector<MemoryPlan> memories;
    std::vector<StepPlan> steps;
};

Plan makePlan(const JobFile& job, const std::vector<Signature>& kernels, const DeviceInfo& device,
              const fs::path& outFolder);

} // namespace leash
