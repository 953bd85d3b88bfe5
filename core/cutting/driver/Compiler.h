#pragma once

#include "core/base/Files.h"
#include "core/cutting/driver/Device.h"
#include "core/kernel/model/Analysis.h"

#include <functional>

namespace leash {

/// The device's own compiler.
class Compiler {
public:
    struct Build {
        std::optional<cl::Program> program;
        std::string options;
        std::string log;
        Duration took{};
        bool hasBadOptions = false;
    };

    /// `onBuild` is called before each use of the driver's compiler, which may never return.
    explicit Compiler(
        const Device& device, std::function<void(const std::string& options)> onBuild = [](const std::string&) {});

    const Device& device() const { return m_device; }

    Build build(const std::string& source, const std::vector<std::string>& options) const;

    /// As build(), but keeps a resumable twin from losing occupancy to the few registers that its bookkeeping takes.
    Build buildLean(const std::string& source, std::vector<std::string> options) const;

    /// Whether it gets as far as reading a source under these options, which it finds out sooner than by a build.
    bool takes(const std::vector<std::string>& options) const;

    /// What the compiler predefines under these options. Answers are cached for each device and driver.
    DeviceMacros macros(const std::vector<std::string>& names, const std::vector<std::string>& options) const;

    /// All the answers that are cached. The driver is not asked.
    DeviceMacros knownMacros(const std::vector<std::string>& options) const;

    /// As macros(), but without running anything. Unless the answers are cached, it knows only the extensions and the
    /// names that are reserved for compilers, and takes any other to be undefined.
    DeviceMacros macrosWithoutRunning(const std::vector<std::string>& names,
                                      const std::vector<std::string>& options) const;

private:
    Build finish(const cl::Program& program, const std::vector<std::string>& options) const;
    std::string keyOfMacros(const std::vector<std::string>& options) const;
    bool definesAny(const std::vector<std::string>& names, const std::vector<std::string>& options) const;
    DeviceMacros probe(const std::vector<std::string>& names, const std::vector<std::string>& options) const;

    const Device& m_device;
    std::function<void(const std::string&)> m_onBuild;
};

std::string firstErrorIn(std::string_view log);

/// For source that Clang cannot read. The program must have been built with -cl-kernel-arg-info.
std::vector<Signature> signaturesOf(cl::Program program, const cl::Device& device);

} // namespace leash
