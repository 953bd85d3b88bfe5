#include "core/programs/opencl/Exit.h"

#include "core/programs/opencl/Driver.h"
#include "core/programs/opencl/Session.h"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int __real___cxa_atexit(void (*handler)(void*), void* argument, void* library);

/// The linker sends the layer's own static objects here, so that none is destroyed while our threads may still use it.
extern "C" int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/)
{
    return 0;
}
// NOLINTEND(readability-identifier-naming)

namespace leash::layer {
namespace {

bool mayUseExitHandler = true;

} // namespace

void prepareForExit()
{
    if (mayUseExitHandler)
        __real___cxa_atexit([](void*) { windDown(); }, nullptr, nullptr);
}

void windDown()
{
    // First, since a thread of ours may be parked with a queue in its hands.
    session().flush();
    parkOurThreads();
}

void doWithoutExitHandler()
{
    mayUseExitHandler = false;
}

void resumeIfExiting()
{
    // A handler that is registered during exit runs as soon as the current one returns.
    if (unparkOurThreads())
        prepareForExit();
}

} // namespace leash::layer
