#pragma once

#include <array>
#include <cstdint>

/// The calls of CUDA's driver and of HIP's runtime that we stand in front of. The preloaded library shares this file
/// with the one that paces, and uses nothing of the C++ library.
namespace leash::layer::cuda {

/// On x86-64 and AArch64, all arguments of these calls travel as whole words, a `dim3` as two, and a callee ignores
/// those that it has no use for. So one signature serves for all of them, and no vendor's header is needed.
using Words = std::array<std::uintptr_t, 14>;

enum class Role : std::uint8_t {
    // A kernel. The three words of its size, or the two of a `dim3`, follow its function.
    Launch,
    LaunchOfHostFunction, // HIP names the kernel by its stub on the host
    ConfiguredLaunch,     // the first word points to its size and stream, and the second is its function
    ConfiguredLaunchOfHostFunction,
    GraphLaunch,
    UnpacedLaunch,
    BeginCapture,
    WaitForHost, // the stream waits for something that the program may do later

    // The rest matter only once there has been one of the above.
    EndCapture,
    Transfer,  // its third word is its size in bytes
    OtherWork, // it holds the stream up, and is not to be charged
    AwaitStream,
    AwaitAll,
    AwaitEvent,
    DestroyStream,
    EndContext,
    ReleaseContext,
    Unload,
    LookUp,
};

constexpr int noStream = -1;

// clang-format off
#define LEASH_BOTH(X, name, suffix, role, stream) X(name, role, stream) X(name##suffix, role, stream)

/// Each with its role, and the word that is its stream.
#define LEASH_CUDA_CALLS(X) \
    LEASH_BOTH(X, cuLaunchKernel, _ptsz, Launch, 8) \
    LEASH_BOTH(X, cuLaunchCooperativeKernel, _ptsz, Launch, 8) \
    LEASH_BOTH(X, cuLaunchKernelEx, _ptsz, ConfiguredLaunch, noStream) \
    LEASH_BOTH(X, cuGraphLaunch, _ptsz, GraphLaunch, 1) \
    X(cuLaunch, UnpacedLaunch, noStream) \
    X(cuLaunchGrid, UnpacedLaunch, noStream) \
    X(cuLaunchGridAsync, UnpacedLaunch, 3) \
    X(cuLaunchCooperativeKernelMultiDevice, UnpacedLaunch, noStream) \
    LEASH_BOTH(X, cuStreamBeginCapture, _ptsz, BeginCapture, 0) \
    LEASH_BOTH(X, cuStreamBeginCapture_v2, _ptsz, BeginCapture, 0) \
    LEASH_BOTH(X, cuStreamBeginCaptureToGraph, _ptsz, BeginCapture, 0) \
    LEASH_BOTH(X, cuStreamWaitValue32, _ptsz, WaitForHost, 0) \
    LEASH_BOTH(X, cuStreamWaitValue64, _ptsz, WaitForHost, 0) \
    LEASH_BOTH(X, cuStreamWaitValue32_v2, _ptsz, WaitForHost, 0) \
    LEASH_BOTH(X, cuStreamWaitValue64_v2, _ptsz, WaitForHost, 0) \
    LEASH_BOTH(X, cuMemcpy, _ptds, Transfer, noStream) \
    LEASH_BOTH(X, cuMemcpyHtoD_v2, _ptds, Transfer, noStream) \
    LEASH_BOTH(X, cuMemcpyDtoH_v2, _ptds, Transfer, noStream) \
    LEASH_BOTH(X, cuMemcpyAsync, _ptsz, Transfer, 3) \
    LEASH_BOTH(X, cuMemcpyHtoDAsync_v2, _ptsz, Transfer, 3) \
    LEASH_BOTH(X, cuMemcpyDtoHAsync_v2, _ptsz, Transfer, 3) \
    LEASH_BOTH(X, cuStreamWaitEvent, _ptsz, OtherWork, 0) \
    LEASH_BOTH(X, cuLaunchHostFunc, _ptsz, OtherWork, 0) \
    LEASH_BOTH(X, cuStreamAddCallback, _ptsz, OtherWork, 0) \
    LEASH_BOTH(X, cuStreamSynchronize, _ptsz, AwaitStream, 0) \
    LEASH_BOTH(X, cuCtxSynchronize, _v2, AwaitAll, noStream) \
    X(cuEventSynchronize, AwaitEvent, noStream) \
    LEASH_BOTH(X, cuStreamDestroy, _v2, DestroyStream, 0) \
    LEASH_BOTH(X, cuCtxDestroy, _v2, EndContext, noStream) \
    X(cuGreenCtxDestroy, EndContext, noStream) \
    LEASH_BOTH(X, cuDevicePrimaryCtxReset, _v2, EndContext, noStream) \
    LEASH_BOTH(X, cuDevicePrimaryCtxRelease, _v2, ReleaseContext, noStream) \
    X(cuModuleUnload, Unload, noStream) \
    X(cuLibraryUnload, Unload, noStream) \
    LEASH_BOTH(X, cuGetProcAddress, _v2, LookUp, noStream)

#define LEASH_HIP_CALLS(X) \
    X(hipModuleLaunchKernel, Launch, 8) \
    X(hipModuleLaunchCooperativeKernel, Launch, 8) \
    X(hipExtModuleLaunchKernel, Launch, 8) \
    X(hipHccModuleLaunchKernel, Launch, 8) \
    X(_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j, Launch, 8) \
    X(_Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_, Launch, 8) \
    LEASH_BOTH(X, hipLaunchKernel, _spt, LaunchOfHostFunction, 7) \
    LEASH_BOTH(X, hipLaunchCooperativeKernel, _spt, LaunchOfHostFunction, 7) \
    X(hipExtLaunchKernel, LaunchOfHostFunction, 7) \
    X(hipDrvLaunchKernelEx, ConfiguredLaunch, noStream) \
    X(hipLaunchKernelExC, ConfiguredLaunchOfHostFunction, noStream) \
    LEASH_BOTH(X, hipGraphLaunch, _spt, GraphLaunch, 1) \
    X(hipLaunchByPtr, UnpacedLaunch, noStream) \
    X(hipLaunchCooperativeKernelMultiDevice, UnpacedLaunch, noStream) \
    X(hipModuleLaunchCooperativeKernelMultiDevice, UnpacedLaunch, noStream) \
    X(hipExtLaunchMultiKernelMultiDevice, UnpacedLaunch, noStream) \
    LEASH_BOTH(X, hipStreamBeginCapture, _spt, BeginCapture, 0) \
    X(hipStreamBeginCaptureToGraph, BeginCapture, 0) \
    LEASH_BOTH(X, hipStreamEndCapture, _spt, EndCapture, 0) \
    X(hipStreamWaitValue32, WaitForHost, 0) \
    X(hipStreamWaitValue64, WaitForHost, 0) \
    LEASH_BOTH(X, hipMemcpy, _spt, Transfer, noStream) \
    X(hipMemcpyHtoD, Transfer, noStream) \
    X(hipMemcpyDtoH, Transfer, noStream) \
    LEASH_BOTH(X, hipMemcpyAsync, _spt, Transfer, 4) \
    X(hipMemcpyWithStream, Transfer, 4) \
    X(hipMemcpyHtoDAsync, Transfer, 3) \
    X(hipMemcpyDtoHAsync, Transfer, 3) \
    LEASH_BOTH(X, hipStreamWaitEvent, _spt, OtherWork, 0) \
    LEASH_BOTH(X, hipLaunchHostFunc, _spt, OtherWork, 0) \
    LEASH_BOTH(X, hipStreamAddCallback, _spt, OtherWork, 0) \
    LEASH_BOTH(X, hipStreamSynchronize, _spt, AwaitStream, 0) \
    X(hipDeviceSynchronize, AwaitAll, noStream) \
    X(hipEventSynchronize, AwaitEvent, noStream) \
    X(hipStreamDestroy, DestroyStream, 0) \
    X(hipDeviceReset, EndContext, noStream) \
    X(hipModuleUnload, Unload, noStream) \
    X(hipGetProcAddress, LookUp, noStream)
// clang-format on

struct Hooked {
    const char* name;
    Role role;
    int streamWord;
    bool isHip;
    bool isPerThread; // for it, the null stream is the thread's own
};

constexpr bool isPerThreadName(const char* name)
{
    const auto length = __builtin_strlen(name);
    return __builtin_strncmp(name + length - 5, "_pt", 3) == 0 || __builtin_strcmp(name + length - 4, "_spt") == 0;
}

#define LEASH_CUDA_ROW(name, role, stream) Hooked{#name, Role::role, stream, false, isPerThreadName(#name)},
#define LEASH_HIP_ROW(name, role, stream) Hooked{#name, Role::role, stream, true, isPerThreadName(#name)},
inline constexpr std::array hookedCalls{LEASH_CUDA_CALLS(LEASH_CUDA_ROW) LEASH_HIP_CALLS(LEASH_HIP_ROW)};
#undef LEASH_CUDA_ROW
#undef LEASH_HIP_ROW

/// How the file of CUDA's driver, or of HIP's runtime, begins. A Python wheel may add a hash to it.
constexpr const char* libraryNameOf(bool isHip)
{
    return isHip ? "libamdhip64" : "libcuda.so";
}

/// One of the program's calls, which has yet to be passed on.
struct Call {
    const Hooked& hooked;
    void* target; // null if the program has only looked it up
    Words words;

    int send() const
    {
        const auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n] = words;
        using Word = std::uintptr_t;
        using Target = int (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);
        return reinterpret_cast<Target>(target)(a, b, c, d, e, f, g, h, i, j, k, l, m, n);
    }
};

/// What the library that paces exports, under this name.
using CallHandler = int (*)(const Call& call);
constexpr auto callHandlerName = "gpuleashHandleCall";

} // namespace leash::layer::cuda
