// libsubmissions.so: preloaded before the DRM shim, it adds a byte to $SUBMISSIONS_LOG for each submission to amdgpu.

#include <amdgpu_drm.h>
#include <cstdarg>
#include <cstdlib>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <tuple>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name,modernize-avoid-variadic-functions)
extern "C" int ioctl(int descriptor, unsigned long request, ...) noexcept
{
    std::va_list rest;
    va_start(rest, request);
    void* argument = va_arg(rest, void*);
    va_end(rest);
    if (const char* log = std::getenv("SUBMISSIONS_LOG");
        log && static_cast<unsigned>(request) == DRM_IOCTL_AMDGPU_CS) {
        static const int file = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
        std::ignore = write(file, ".", 1);
    }
    static auto* const next = reinterpret_cast<decltype(&ioctl)>(dlsym(RTLD_NEXT, "ioctl"));
    return next(descriptor, request, argument);
}
