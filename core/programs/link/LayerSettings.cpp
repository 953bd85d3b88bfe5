#include "core/programs/link/LayerSettings.h"

#include "core/base/Cache.h"
#include "core/base/Folders.h"
#include "core/base/Json.h"
#include "core/base/Text.h"
#include "core/jobs/report/Report.h"

#include <random>

namespace leash {
namespace {

constexpr auto preloadFile = "libgpuleash-preload.so";

/// Whether the user has put a loader with layers on the library path. It stays, as it may know other drivers than ours.
bool findsLoaderWithLayers(std::string_view libraryPath)
{
    bool isFound = false;
    for (const auto* name : {"libOpenCL.so", "libOpenCL.so.1"}) {
        for (const auto folder : split(libraryPath, ':')) {
            const auto loader = tryReadFile(fs::path(folder) / name);
            if (!loader)
                continue;
            if (loader->find("OPENCL_LAYERS") == std::string::npos)
                return false;
            isFound = true;
            break;
        }
    }
    return isFound;
}

std::string joinedPaths(const std::string& first, const std::string& second)
{
    return first + (first.empty() || second.empty() ? "" : ":") + second;
}

void removeFromList(Environment& environment, const std::string& variable, std::string_view ending)
{
    const auto listed = environment.extract(variable);
    for (const auto entry : listed ? split(listed.mapped(), ':') : std::vector<std::string_view>{}) {
        if (!entry.empty() && !entry.ends_with(ending))
            environment[variable] = joinedPaths(environment[variable], std::string(entry));
    }
}

void addOpenClLayer(Environment& environment)
{
    auto& layers = environment["OPENCL_LAYERS"];
    environment["GPULEASH_RUN_LAYERS"] = layers = joinedPaths(layers, folders::helper(openClLayerFile));
    if (auto& path = environment["LD_LIBRARY_PATH"]; !findsLoaderWithLayers(path))
        path = joinedPaths(folders::helper("loader"), path);
}

void addVulkanLayer(Environment& environment)
{
    environment["VK_INSTANCE_LAYERS"] = joinedPaths(vulkanLayerName, environment["VK_INSTANCE_LAYERS"]);
    // The loader ignores the second of these if the first is set.
    auto& path = environment[environment.contains("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH"];
    if (const std::string ours = folders::helper("vulkan"); std::ranges::count(split(path, ':'), ours) == 0)
        path = joinedPaths(ours, path);
}

void addPreload(Environment& environment)
{
    std::string library = folders::helper(preloadFile);
    // A space would end its name in LD_PRELOAD.
    if (library.find(' ') != std::string::npos) {
        environment["LD_LIBRARY_PATH"] = joinedPaths(environment["LD_LIBRARY_PATH"], fs::path(library).parent_path());
        library = preloadFile;
    }
    environment["LD_PRELOAD"] = joinedPaths(environment["LD_PRELOAD"], library);
    // A program that was built with AddressSanitizer would refuse to start.
    constexpr auto leniency = "verify_asan_link_order=0";
    if (auto& options = environment["ASAN_OPTIONS"]; !options.starts_with(leniency))
        options = joinedPaths(leniency, options);
}

} // namespace

Environment LayerSettings::addedTo(Environment environment) const
{
    environment = withoutLayer(std::move(environment));
    JobNesting nesting{journal.parent_path(), outerJobs};
    nesting.jobs.push_back({job, cap});
    nesting.addTo(environment);
    environment["GPULEASH_RUN_OPTIONS"] = dump({{"cut", cut},
                                                {"buildTimeout", buildTimeout},
                                                {"guardsBuilds", guardsBuilds},
                                                {"driverMark", driverMark},
                                                {"apis", apis},
                                                {"holdsGraphics", holdsGraphics}});
    environment["GPULEASH_RUN_JOURNAL"] = journal;
    environment["GPULEASH_RUN_CONFIG"] = configFolder;

    if (apis.contains(Api::OpenCl))
        addOpenClLayer(environment);
    if (apis.contains(Api::Vulkan))
        addVulkanLayer(environment);
    if (apis.contains(Api::Cuda) || apis.contains(Api::Hip))
        addPreload(environment);
    return environment;
}

std::optional<LayerSettings> LayerSettings::ofThisProcess()
{
    const auto environment = currentEnvironment();
    if (!environment.contains("GPULEASH_RUN_OPTIONS"))
        return std::nullopt;
    const auto options = Json::parse(environment.at("GPULEASH_RUN_OPTIONS"));
    const auto jobs = JobNesting::ofThisProcess().jobs;
    const auto& [job, cap] = jobs.at(jobs.size() - 1);
    return LayerSettings{job,
                         cap,
                         {jobs.begin(), jobs.end() - 1},
                         options.at("cut"),
                         options.at("buildTimeout").get<Duration>(),
                         options.at("guardsBuilds"),
                         options.at("driverMark"),
                         options.at("apis").get<Apis>(),
                         options.at("holdsGraphics"),
                         environment.at("GPULEASH_RUN_JOURNAL"),
                         environment.at("GPULEASH_RUN_CONFIG")};
}

std::string currentDriverMark()
{
    constexpr std::string_view key = "driver mark";
    if (!cache::find(key))
        cache::store(key, fmt::format(" (gpuleash {:04x})", std::random_device()() & 0xffff));
    return cache::find(key).value_or("");
}

void mendLayerList()
{
    const char* whole = std::getenv("GPULEASH_RUN_LAYERS");
    const char* left = std::getenv("OPENCL_LAYERS");
    if (whole && left && std::string_view(whole).starts_with(std::string(left) + ':'))
        setenv("OPENCL_LAYERS", whole, 1);
}

bool isOnlyOpenClLayer()
{
    static const bool isOnly = !withoutLayer(currentEnvironment()).contains("OPENCL_LAYERS");
    return isOnly;
}

Environment withoutLayer(Environment environment)
{
    std::erase_if(environment, [](const auto& variable) { return variable.first.starts_with("GPULEASH_RUN_"); });
    removeFromList(environment, "OPENCL_LAYERS", openClLayerFile);
    removeFromList(environment, "VK_INSTANCE_LAYERS", vulkanLayerName);
    removeFromList(environment, "LD_PRELOAD", preloadFile);
    return environment;
}

} // namespace leash
