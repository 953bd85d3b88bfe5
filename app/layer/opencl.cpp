// libgpuleash-layer.so: the OpenCL loader layer that `gpuleash run` puts into a program.

#include "core/kernel/model/CompilerKey.h"
#include "core/programs/guest/Isolation.h"
#include "core/programs/opencl/Exit.h"
#include "core/programs/opencl/Hooks.h"
#include "core/programs/opencl/Session.h"

#include <CL/cl_layer.h>

#include <cstring>
#include <pthread.h>

namespace {

using namespace leash;
using namespace leash::layer;

constexpr std::size_t tableEntries = sizeof(cl_icd_dispatch) / sizeof(void*);

/// Null entries pass calls straight on.
cl_icd_dispatch table{};

void attach()
{
    const auto layerSettings = LayerSettings::ofThisProcess();
    if (!layerSettings)
        return;
    mendLayerList();
    // Our helpers must find the same driver and folders if the program clears its environment, and build as it does.
    auto variables = currentEnvironment();
    std::erase_if(variables, addsBuildOptions);
    keepVariables(std::move(variables));
    Session::begin(*layerSettings);
    session().report({});
    pthread_atfork(nullptr, nullptr, [] {
        forgetOurThreads();
        Session::begin(session().layerSettings());
    });

    hookPrograms(table);
    hookBuilds(table);
    hookKernels(table);
    hookQueues(table);
    hookEvents(table);
}

} // namespace

#pragma GCC visibility push(default)
extern "C" {

cl_int clGetLayerInfo(cl_layer_info name, std::size_t room, void* value, std::size_t* sizeReturn)
{
    constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (name == CL_LAYER_NAME)
        return answerQuery("GPU Leash", sizeof "GPU Leash", room, value, sizeReturn);
    return name == CL_LAYER_API_VERSION ? answerQuery(&version, sizeof version, room, value, sizeReturn)
                                        : CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* next, cl_uint* entriesReturn,
                   const cl_icd_dispatch** tableReturn)
try {
    if (!next || !entriesReturn || !tableReturn)
        return CL_INVALID_VALUE;
    // A process can have two loaders. They lead to the same drivers, and so can share the first one's way there.
    static std::once_flag once;
    std::call_once(once, [&] {
        std::memcpy(&driver, next, std::min<std::size_t>(entries, tableEntries) * sizeof(void*));
        attach();
    });
    *entriesReturn = std::min<std::size_t>(entries, tableEntries);
    *tableReturn = &table;
    return CL_SUCCESS;
} catch (const std::exception& error) {
    warn(fmt::format("the layer could not start: {}", error.what()));
    return CL_INVALID_VALUE;
}

cl_int clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch* next, cl_uint* entriesReturn,
                                 const cl_icd_dispatch** tableReturn, const cl_properties* /*properties*/)
{
    doWithoutExitHandler();
    return clInitLayer(entries, next, entriesReturn, tableReturn);
}

cl_int clDeinitLayer()
{
    if (table.clEnqueueNDRangeKernel)
        windDown();
    return CL_SUCCESS;
}
}
#pragma GCC visibility pop
