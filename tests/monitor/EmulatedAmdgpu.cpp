#include "tests/monitor/Emulated.h"

#include <amdgpu_drm.h>
#include <cerrno>
#include <cstdarg>
#include <cstring>
#include <map>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace leash::test {

EmulatedAmdgpu emulatedAmdgpu;

namespace {

int answerInfo(const drm_amdgpu_info& question)
{
    static const std::map<unsigned, unsigned> sensors{{AMDGPU_INFO_SENSOR_GPU_LOAD, 37},
                                                      {AMDGPU_INFO_SENSOR_GPU_TEMP, 61'000},
                                                      {AMDGPU_INFO_SENSOR_GFX_SCLK, 2100},
                                                      {0xc, 142}};
    auto* answer = reinterpret_cast<void*>(question.return_pointer); // NOLINT(performance-no-int-to-ptr)
    std::memset(answer, 0, question.return_size);
    if (question.query == AMDGPU_INFO_ACCEL_WORKING) {
        *static_cast<unsigned*>(answer) = 1;
    } else if (question.query == AMDGPU_INFO_DEV_INFO) {
        *static_cast<drm_amdgpu_info_device*>(answer) = {.device_id = 0x73BF,
                                                         .pci_rev = 0xC0,
                                                         .family = AMDGPU_FAMILY_NV,
                                                         .virtual_address_offset = 1 << 21,
                                                         .virtual_address_max = 1ULL << 47,
                                                         .virtual_address_alignment = 4096};
    } else if (question.query == AMDGPU_INFO_MEMORY) {
        static_cast<drm_amdgpu_memory_info*>(answer)->vram = {.total_heap_size = 16ULL << 30, .heap_usage = 1 << 30};
    } else if (question.query == AMDGPU_INFO_SENSOR) {
        if (!sensors.contains(question.sensor_info.type))
            return EINVAL;
        *static_cast<unsigned*>(answer) = sensors.at(question.sensor_info.type);
    }
    return 0;
}

/// A context's id is one more than the number of resets before it was made.
void answerContext(drm_amdgpu_ctx& call)
{
    const auto question = call.in;
    if (question.op == AMDGPU_CTX_OP_ALLOC_CTX)
        call.out.alloc.ctx_id = emulatedAmdgpu.resets + 1;
    else if (question.op == AMDGPU_CTX_OP_QUERY_STATE2)
        call.out.state.flags = question.ctx_id > emulatedAmdgpu.resets
            ? 0
            : AMDGPU_CTX_QUERY2_FLAGS_RESET | AMDGPU_CTX_QUERY2_FLAGS_VRAMLOST;
}

int answerDrm(unsigned number, void* argument)
{
    ++emulatedAmdgpu.calls;
    if (emulatedAmdgpu.isFailing)
        return EBUSY;
    if (number == _IOC_NR(DRM_IOCTL_AMDGPU_INFO))
        return answerInfo(*static_cast<drm_amdgpu_info*>(argument));
    if (number == _IOC_NR(DRM_IOCTL_AMDGPU_CTX))
        answerContext(*static_cast<drm_amdgpu_ctx*>(argument));
    if (number == _IOC_NR(DRM_IOCTL_VERSION)) {
        auto& version = *static_cast<drm_version*>(argument);
        version.version_major = 3;
        version.version_minor = 54;
        version.name_len = version.date_len = version.desc_len = 1;
        for (char* text : {version.name, version.date, version.desc}) {
            if (text)
                *text = 'a';
        }
    }
    return 0;
}

} // namespace
} // namespace leash::test

extern "C" int ioctl(int descriptor, unsigned long request, ...) noexcept
{
    va_list arguments;
    va_start(arguments, request);
    void* argument = va_arg(arguments, void*);
    va_end(arguments);
    if (_IOC_TYPE(request) != DRM_IOCTL_BASE)
        return static_cast<int>(syscall(SYS_ioctl, descriptor, request, argument));
    errno = leash::test::answerDrm(_IOC_NR(request), argument);
    return errno == 0 ? 0 : -1;
}
