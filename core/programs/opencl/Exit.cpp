#include "core/programs/opencl/Exit.h"

#include "core/programs/guest/Isolation.h"
#include "core/programs/opencl/Driver.h"
#include "core/programs/opencl/Session.h"

namespace leash::layer {
namespace {

bool mayUseExitHandler = true;

} // namespace

void prepareForExit()
{
    if (mayUseExitHandler)
        atExit(windDown);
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
