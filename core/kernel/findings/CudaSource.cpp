#include "core/kernel/findings/CudaSource.h"

#include "core/kernel/model/Tokens.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace leash {
namespace {

/// With what takes their place; null where nothing does. A % stands for a dimension.
const std::map<std::string_view, const char*> cudaWords{
    {"__global__", "kernel"},
    {"__device__", nullptr},
    {"__host__", nullptr},
    {"__shared__", "local"},
    {"__constant__", "constant"},
    {"__forceinline__", "inline"},
    {"__launch_bounds__", "__attribute__((reqd_work_group_size(…)))"},
    {"threadIdx", "get_local_id(%)"},
    {"blockIdx", "get_group_id(%)"},
    {"blockDim", "get_local_size(%)"},
    {"gridDim", "get_num_groups(%)"},
    {"__syncthreads", "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"},
    {"__syncwarp", "sub_group_barrier"},
    {"__threadfence", "mem_fence(CLK_GLOBAL_MEM_FENCE)"},
    {"__threadfence_block", "mem_fence(CLK_LOCAL_MEM_FENCE)"},
    {"__shfl_sync", "sub_group_shuffle"},
    {"__shfl_down_sync", "sub_group_shuffle_down"},
    {"__shfl_xor_sync", "sub_group_shuffle_xor"},
    {"atomicAdd", "atomic_add"},
    {"atomicSub", "atomic_sub"},
    {"atomicMin", "atomic_min"},
    {"atomicMax", "atomic_max"},
    {"atomicAnd", "atomic_and"},
    {"atomicOr", "atomic_or"},
    {"atomicXor", "atomic_xor"},
    {"atomicExch", "atomic_xchg"},
    {"atomicCAS", "atomic_cmpxchg"},
    {"make_float2", "(float2)"},
    {"make_float3", "(float3)"},
    {"make_float4", "(float4)"},
    {"make_int2", "(int2)"},
    {"make_int4", "(int4)"},
    {"__popc", "popcount"},
    {"__clz", "clz"},
    {"__mul24", "mul24"},
    {"__umul24", "mul24"},
    {"__expf", "native_exp"},
    {"__logf", "native_log"},
    {"__sinf", "native_sin"},
    {"__cosf", "native_cos"},
    {"__fdividef", "native_divide"},
    {"cuda_runtime", nullptr},
    {"hip_runtime", nullptr}};

/// These are C's too, so they do not show a source to be CUDA.
const std::set<std::string_view> floatFunctions{"sqrtf", "rsqrtf", "expf",  "logf",   "sinf",  "cosf",  "tanf", "tanhf",
                                                "powf",  "fabsf",  "fminf", "floorf", "fmaxf", "ceilf", "fmaf"};

std::string adviceOn(std::string_view word, std::string_view following)
{
    if (floatFunctions.contains(word))
        return fmt::format("{} for {}", word.substr(0, word.size() - 1), word);
    std::string text = cudaWords.at(word);
    const bool hasAxis = following.size() > 1 && following[0] == '.' && following[1] >= 'x' && following[1] <= 'z';
    const bool takesAxis = text.ends_with("(%)");
    std::ranges::replace(text, '%', hasAxis ? static_cast<char>('0' + following[1] - 'x') : '0');
    return fmt::format("{} for {}{}", text, word, hasAxis && takesAxis ? following.substr(0, 2) : "");
}

} // namespace

std::optional<Remark> recogniseCuda(const std::string& path, std::string_view source, const std::vector<Remark>& errors)
{
    std::set<unsigned> linesInError;
    for (const auto& error : errors)
        linesInError.insert(error.where.file == path ? error.where.line : 0);

    // A source for both languages defines the words that it needs.
    std::set<std::string_view> defined;
    std::vector<std::string> advice;
    std::set<std::string_view> needless;
    std::optional<unsigned> blamed;
    std::string_view previous;
    for (unsigned line = 1; !source.empty();) {
        const auto word = firstToken(source);
        source.remove_prefix(word.size());
        line += std::ranges::count(word, '\n');
        if (previous == "define")
            defined.insert(word);
        if (word != " " && word != "\t")
            previous = word;
        if (defined.contains(word) || !(cudaWords.contains(word) || floatFunctions.contains(word)))
            continue;
        if (!blamed && cudaWords.contains(word) && linesInError.contains(line))
            blamed = line;
        if (cudaWords.contains(word) && !cudaWords.at(word))
            needless.insert(word);
        else if (auto one = adviceOn(word, source); std::ranges::count(advice, one) == 0)
            advice.push_back(std::move(one));
    }
    if (!blamed)
        return std::nullopt;
    advice.emplace_back("global before each pointer that a kernel takes");
    return Remark{{path, *blamed},
                  fmt::format("this is CUDA, and a job takes OpenCL C. Write {}{}{}. Or build it into a program, and "
                              "start that with `gpuleash run`",
                              fmt::join(advice, ", "), needless.empty() ? "" : "; leave out ",
                              fmt::join(needless, ", "))};
}

} // namespace leash
