// Holds our table of HIP's calls to the real headers and the real library.

#include "core/base/Process.h"
#include "core/base/Text.h"
#include "core/programs/cuda/Hooked.h"

#include <gmock/gmock.h>
#include <hip/hip_runtime_api.h>

#include <set>

namespace leash::layer::cuda {
namespace {

/// The word in which the first parameter of this type travels.
template <class Wanted, class... Parameters>
int wordOf(hipError_t (* /*call*/)(Parameters...))
{
    static_assert(((sizeof(Parameters) <= 16 && !std::is_floating_point_v<Parameters>) && ...));
    static_assert((0 + ... + ((sizeof(Parameters) + 7) / 8)) <= Words().size());
    int word = 0;
    const bool isFound = ((std::is_same_v<Parameters, Wanted> || (word += (sizeof(Parameters) + 7) / 8, false)) || ...);
    return isFound ? word : noStream;
}

const Hooked* hookOf(std::string_view name)
{
    const auto* found = std::ranges::find(hookedCalls, name, &Hooked::name);
    return found == hookedCalls.end() ? nullptr : found;
}

#define EXPECT_STREAM(name) EXPECT_EQ(hookOf(#name)->streamWord, wordOf<hipStream_t>(decltype(&(name)){})) << #name

TEST(HipHooks, FindTheStreamWhereTheHeadersPutIt)
{
    EXPECT_STREAM(hipModuleLaunchKernel);
    EXPECT_STREAM(hipLaunchKernel);
    EXPECT_STREAM(hipLaunchKernel_spt);
    EXPECT_STREAM(hipLaunchCooperativeKernel_spt);
    EXPECT_STREAM(hipExtLaunchKernel);
    EXPECT_STREAM(hipGraphLaunch);
    EXPECT_STREAM(hipStreamBeginCapture);
    EXPECT_STREAM(hipStreamEndCapture);
    EXPECT_STREAM(hipStreamWaitValue32);
    EXPECT_STREAM(hipStreamWaitValue64);
    EXPECT_STREAM(hipMemcpy);
    EXPECT_STREAM(hipMemcpyAsync);
    EXPECT_STREAM(hipMemcpyWithStream);
    EXPECT_STREAM(hipMemcpyHtoDAsync);
    EXPECT_STREAM(hipMemcpyDtoHAsync);
    EXPECT_STREAM(hipStreamWaitEvent);
    EXPECT_STREAM(hipStreamAddCallback);
    EXPECT_STREAM(hipStreamSynchronize);
    EXPECT_STREAM(hipStreamDestroy);
    EXPECT_EQ(wordOf<std::size_t>(decltype(&hipMemcpyAsync){}), 2);
    EXPECT_EQ(wordOf<dim3>(decltype(&hipLaunchKernel){}), 1);
    EXPECT_EQ(hipErrorNotReady, 600);
    EXPECT_EQ(hipErrorStreamCaptureWrongThread, 908);
    EXPECT_EQ(hipStreamCaptureModeRelaxed, 2);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(hipStreamPerThread), 2);
}

/// Of Debian's library, or of the one that GPULEASH_HIP_LIBRARY names.
std::set<std::string> realExports()
{
    const char* other = std::getenv("GPULEASH_HIP_LIBRARY");
    const auto listing = capture({"nm", {"-D", "--defined-only", "-j", other ? other : GPULEASH_REAL_HIP}}, "", 1min);
    std::set<std::string> names;
    for (const auto line : split(listing.output, '\n'))
        names.emplace(line.substr(0, line.find('@')));
    return names;
}

TEST(HipHooks, CoverEveryLaunchThatTheLibraryExports)
{
    const auto names = realExports();
    EXPECT_THAT(names,
                testing::IsSupersetOf({"hipGetDevice", "hipSetDevice", "hipStreamIsCapturing",
                                       "hipEventCreateWithFlags", "hipEventDestroy", "hipEventRecord", "hipEventQuery",
                                       "hipEventElapsedTime", "hipGetStreamDeviceId", "hipDeviceGetPCIBusId",
                                       "hipKernelNameRef", "hipKernelNameRefByPtr"}));
    for (const auto& name : names) {
        // Those of hip_impl are left from HCC, and call hipModuleLaunchKernel.
        if (name.find("Launch") != std::string::npos && name.find("hip_impl") == std::string::npos) {
            EXPECT_NE(hookOf(name), nullptr) << name;
        }
    }
}

} // namespace
} // namespace leash::layer::cuda
