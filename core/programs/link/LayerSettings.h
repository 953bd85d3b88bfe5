#pragma once

#include "core/base/Api.h"
#include "core/base/Process.h"
#include "core/cap/board/JobNesting.h"
#include "core/cutting/sizing/CutOptions.h"

namespace leash {

/// What `run` tells its layers, through the environment that a program and all of its children inherit.
struct LayerSettings {
    JobId job{};
    Cap cap;
    std::vector<OuterJob> outerJobs;
    CutOptions cut;
    Duration buildTimeout{};
    bool guardsBuilds = false;
    std::string driverMark; // is added to the driver's version
    Apis apis = allApis();
    bool holdsGraphics = false;

    // A program may point the XDG variables elsewhere.
    fs::path journal; // the board is beside it
    fs::path configFolder;

    /// `environment`, changed so that a program started with it loads the layer for each of `apis`, further from the
    /// driver than the user's own.
    Environment addedTo(Environment environment) const;

    /// Nothing if this process is not under `run`.
    static std::optional<LayerSettings> ofThisProcess();
};

/// Programs key their caches of binaries by the driver's version, so with this mark on it they build from source once
/// more, where we see it. The mark changes when our own cache, which has those sources, is emptied.
std::string currentDriverMark();

/// ocl-icd cuts OPENCL_LAYERS short as it reads it, which would leave a program's children with only the first layer.
void mendLayerList();

constexpr auto openClLayerFile = "libgpuleash-layer.so";
constexpr auto vulkanLayerName = "VK_LAYER_GPULEASH_cap";

/// For our own helpers, which must not be put on the leash themselves.
Environment withoutLayer(Environment environment);

/// Whether this process was given none but ours.
bool isOnlyOpenClLayer();

} // namespace leash
