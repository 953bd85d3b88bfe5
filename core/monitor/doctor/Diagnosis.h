#pragma once

#include "core/base/DeviceInfo.h"
#include "core/monitor/sensors/Card.h"

/// What `gpuleash doctor` looks at. None of it loads an OpenCL driver into the caller.
namespace leash {

struct Diagnosis {
    enum Verdict { Ok, Note, Warning, Fault };

    Verdict verdict = Ok;
    std::string text;
    std::optional<std::string> remedy;
    bool isPrivate = false; // it can name the user's programs, and stays out of a report
};
using Diagnoses = std::vector<Diagnosis>;

/// The libOpenCL that programs would find, and whether it takes layers.
Diagnoses examineLoaders();

/// The drivers that are registered with the loader, and RUSTICL_ENABLE.
Diagnoses examineDrivers();
bool isRusticlRegistered();

/// Each card's telemetry, device files, watchdog and OpenCL driver.
Diagnoses examineCards(const std::vector<CardInfo>& cards, const std::vector<DeviceInfo>& devices);

/// Hangs and resets in the journal.
Diagnoses examineKernelLog();

/// Runs the self-test on the device.
Diagnoses examineDevice(const DeviceInfo& device);

/// Runs the self-test under `gpuleash run`.
Diagnoses examineLayer(const fs::path& gpuleash, const DeviceInfo& device);

/// Lists Vulkan's devices under `gpuleash run`.
Diagnoses examineVulkanLayer(const fs::path& gpuleash);

} // namespace leash
