// libgpuleash-cuda.so: paces CUDA and HIP. The preloaded library loads it at a process's first launch.

#include "core/programs/cuda/CallHandler.h"

extern "C" [[gnu::visibility("default")]] int gpuleashHandleCall(const leash::layer::cuda::Call& call)
{
    return leash::layer::cuda::handleCall(call);
}
