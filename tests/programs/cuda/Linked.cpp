// A library that is linked to CUDA and HIP, as a Python module is. Its user loads it out of everybody else's sight.

#include <hip/hip_runtime_api.h>

extern "C" {

int cuLaunchKernel(void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void**, void**);

int launchByCuda(void* function, unsigned groups, void* stream, void** arguments)
{
    return cuLaunchKernel(function, groups, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr);
}

/// As the code that hipcc makes of `<<<…>>>` does, and then its user.
int launchByHip(void* function, unsigned groups, hipStream_t stream, void** arguments)
{
    static_cast<void>(hipLaunchKernel(function, dim3(groups), dim3(1), arguments, 0, stream));
    return hipGetLastError();
}
}
