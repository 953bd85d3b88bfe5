// libgpuleash-preload.so enters every process of a wrapped program. It only finds out where CUDA's and HIP's calls were
// going, and loads the library that paces them when the first launch comes.

#include "core/programs/cuda/Hooked.h"

#include <atomic>
#include <climits>
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <link.h>
#include <utility>

namespace {

using namespace leash::layer::cuda;
using Word = std::uintptr_t;
using Lookup = void* (*)(void* handle, const char* name);

constexpr auto callCount = hookedCalls.size();

/// Where a call goes if the program is linked to it, and if it has looked it up. Somebody else's hook may lie behind
/// the first and use the second.
std::array<std::atomic<void*>, callCount> linkedTargets;
std::array<std::atomic<void*>, callCount> lookedUpTargets;

std::atomic<CallHandler> handler;

Lookup realLookup()
{
    static constinit std::atomic<void*> found;
    for (const char* version : {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"}) {
        if (!found.load(std::memory_order_relaxed))
            found = dlvsym(RTLD_NEXT, "dlsym", version);
    }
    return reinterpret_cast<Lookup>(found.load(std::memory_order_relaxed));
}

bool startsWith(const char* text, const char* start)
{
    return std::strncmp(text, start, std::strlen(start)) == 0;
}

/// The file that has this address.
const char* fileAt(const void* address)
{
    Dl_info info{};
    return dladdr(address, &info) && info.dli_fname ? info.dli_fname : "";
}

const char* baseNameOf(const char* path)
{
    const char* slash = std::strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool isOurs(const void* address)
{
    return address && fileAt(address) == fileAt(&handler);
}

/// In a library that is already loaded, or those that it needs. It then stays loaded, since we keep the address.
void* findIn(const char* file, const char* name)
{
    void* library = *file ? dlopen(file, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    void* found = library ? realLookup()(library, name) : nullptr;
    if (library && !found)
        dlclose(library);
    return isOurs(found) ? nullptr : found;
}

/// What the dynamic linker would have given this caller without us. Python loads libraries out of everybody's sight but
/// their users'.
void* findBehindUs(const char* name, const void* caller)
{
    void* found = realLookup()(RTLD_NEXT, name);
    return found || !caller ? found : findIn(fileAt(caller), name);
}

void* findAnywhere(const char* name)
{
    void* found = nullptr;
    for (const auto* library = _r_debug.r_map; library && !found; library = library->l_next)
        found = findIn(library->l_name, name);
    return found;
}

int passOn(const Call& call)
{
    return call.target ? call.send() : 0;
}

/// Threads may do this together, and get the same.
CallHandler loadHandler()
{
    std::array<char, PATH_MAX> path{};
    const char* ours = fileAt(&handler);
    std::snprintf(path.data(), path.size(), "%.*slibgpuleash-cuda.so", static_cast<int>(baseNameOf(ours) - ours), ours);
    void* library = dlopen(path.data(), RTLD_NOW);
    void* found = library ? realLookup()(library, callHandlerName) : nullptr;
    if (!found)
        dprintf(2, "gpuleash: warning: CUDA and HIP are not on the leash: %s\n", dlerror());
    return handler = found ? reinterpret_cast<CallHandler>(found) : passOn;
}

void* hookFor(std::size_t index, void* found);

/// One name gives different functions for different versions and flags, so we go by the address that was found.
void hookWhatWasFound(const Call& call)
{
    const auto* name = __builtin_bit_cast(const char*, call.words[0]);
    void*& found = *__builtin_bit_cast(void**, call.words[1]);
    if (!found || isOurs(found))
        return;
    for (std::size_t index = 0; index < callCount; ++index) {
        if (startsWith(hookedCalls[index].name, name) && findIn(fileAt(found), hookedCalls[index].name) == found) {
            found = hookFor(index, found);
            return;
        }
    }
    if (!std::strstr(name, "HostFunc")
        && (startsWith(name, "cuLaunch") || std::strstr(name, "GraphLaunch") || std::strstr(name, "LaunchKernel")))
        loadHandler()({{name, Role::UnpacedLaunch}, nullptr});
}

int intercept(const Call& call)
{
    if (call.hooked.role == Role::LookUp) {
        const int result = call.send();
        if (result == 0) {
            hookWhatWasFound(call);
            dlerror();
        }
        return result;
    }
    if (const auto loaded = handler.load(std::memory_order_acquire))
        return loaded(call);
    return call.hooked.role <= Role::WaitForHost ? loadHandler()(call) : call.send();
}

[[gnu::noinline]] int interceptLinked(std::size_t index, const void* caller, const Words& words)
{
    constexpr int notFound = 500;
    const auto& hooked = hookedCalls[index];
    void* target = linkedTargets[index].load(std::memory_order_acquire);
    if (!target) {
        target = findBehindUs(hooked.name, caller);
        linkedTargets[index] = target = target ? target : findAnywhere(hooked.name);
        if (target)
            findIn(fileAt(target), hooked.name);
        dlerror();
    }
    return target ? intercept({hooked, target, words}) : notFound;
}

#define LEASH_PARAMETERS                                                                                               \
    Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k, Word l, Word m, Word n
#define LEASH_WORDS {a, b, c, d, e, f, g, h, i, j, k, l, m, n}

template <std::size_t Index>
int lookedUpHook(LEASH_PARAMETERS)
{
    return intercept({hookedCalls[Index], lookedUpTargets[Index].load(std::memory_order_acquire), LEASH_WORDS});
}

template <std::size_t... Indices>
constexpr auto lookedUpHooks(std::index_sequence<Indices...> /*indices*/)
{
    return std::array{&lookedUpHook<Indices>...};
}

/// Anything but the driver's own function is left as it is, and will come to us when it looks that up in turn.
void* hookFor(std::size_t index, void* found)
{
    static constexpr auto hooks = lookedUpHooks(std::make_index_sequence<callCount>());
    const auto& hooked = hookedCalls[index];
    if (!startsWith(baseNameOf(fileAt(found)), libraryNameOf(hooked.isHip)))
        return found;
    if (void* known = nullptr; lookedUpTargets[index].compare_exchange_strong(known, found) || known == found) {
        findIn(fileAt(found), hooked.name);
        return reinterpret_cast<void*>(hooks[index]);
    }
    // It is from a second copy of the library.
    if (hooked.role <= Role::UnpacedLaunch)
        loadHandler()({hooked, nullptr});
    return found;
}

constexpr std::size_t indexOf(const char* name)
{
    std::size_t index = 0;
    while (index < callCount && __builtin_strcmp(hookedCalls[index].name, name) != 0)
        ++index;
    return index;
}

[[gnu::noinline]] void* lookUpHooked(void* handle, std::size_t index, const void* caller)
{
    const char* name = hookedCalls[index].name;
    void* found = realLookup()(handle, name);
    if (isOurs(found))
        found = findBehindUs(name, handle == RTLD_DEFAULT ? caller : nullptr);
    if (!found) {
        // Only to leave the error for dlerror().
        realLookup()(isOurs(realLookup()(handle, name)) ? RTLD_NEXT : handle, name);
        return nullptr;
    }
    found = hookFor(index, found);
    dlerror();
    return found;
}

[[gnu::noinline]] std::size_t indexIfHooked(const char* name)
{
    const bool mayBe = startsWith(name, "cu") || startsWith(name, "hip") || startsWith(name, "_Z24hip");
    return mayBe ? indexOf(name) : callCount;
}

} // namespace

#pragma GCC visibility push(default)
extern "C" {

void* dlsym(void* handle, const char* name) noexcept
{
    if (const auto index = handle == RTLD_NEXT ? callCount : indexIfHooked(name); index < callCount)
        return lookUpHooked(handle, index, __builtin_return_address(0));
    // This has to be compiled as a jump, since the real one goes by who has called it.
    return reinterpret_cast<void* (*)(void*, const char*) noexcept>(realLookup())(handle, name);
}

#define LEASH_EXPORT(name, role, stream)                                                                               \
    int name(LEASH_PARAMETERS)                                                                                         \
    {                                                                                                                  \
        constexpr auto index = indexOf(#name);                                                                         \
        return interceptLinked(index, __builtin_return_address(0), LEASH_WORDS);                                       \
    }
// NOLINTBEGIN(readability-identifier-naming)
LEASH_CUDA_CALLS(LEASH_EXPORT)
LEASH_HIP_CALLS(LEASH_EXPORT)
// NOLINTEND(readability-identifier-naming)
}
#pragma GCC visibility pop
