#include "core/cutting/driver/OpenCl.h"

#include <fmt/format.h>

#include <map>

namespace leash {

std::string describe(const cl::Error& error)
{
    // OpenCL has no call that names its errors.
    static const std::map<cl_int, std::string_view> meanings{
        {CL_DEVICE_NOT_AVAILABLE, "CL_DEVICE_NOT_AVAILABLE; another program may have the device to itself"},
        {CL_COMPILER_NOT_AVAILABLE, "CL_COMPILER_NOT_AVAILABLE"},
        {CL_MEM_OBJECT_ALLOCATION_FAILURE,
         "CL_MEM_OBJECT_ALLOCATION_FAILURE; free device memory, or use smaller buffers"},
        {CL_OUT_OF_RESOURCES, "CL_OUT_OF_RESOURCES; look for an access out of bounds, or try a smaller local size"},
        {CL_OUT_OF_HOST_MEMORY, "CL_OUT_OF_HOST_MEMORY"},
        {CL_IMAGE_FORMAT_NOT_SUPPORTED, "CL_IMAGE_FORMAT_NOT_SUPPORTED"},
        {CL_BUILD_PROGRAM_FAILURE, "CL_BUILD_PROGRAM_FAILURE"},
        {CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
         "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST; the device stopped a dispatch"},
        {CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "CL_KERNEL_ARG_INFO_NOT_AVAILABLE"},
        {CL_INVALID_VALUE, "CL_INVALID_VALUE"},
        {CL_INVALID_COMMAND_QUEUE, "CL_INVALID_COMMAND_QUEUE; the device may have faulted on an access out of bounds"},
        {CL_INVALID_IMAGE_SIZE, "CL_INVALID_IMAGE_SIZE; use a smaller image"},
        {CL_INVALID_BUILD_OPTIONS, "CL_INVALID_BUILD_OPTIONS; correct the job's options"},
        {CL_INVALID_KERNEL_NAME, "CL_INVALID_KERNEL_NAME"},
        {CL_INVALID_ARG_VALUE, "CL_INVALID_ARG_VALUE"},
        {CL_INVALID_ARG_SIZE, "CL_INVALID_ARG_SIZE"},
        {CL_INVALID_KERNEL_ARGS, "CL_INVALID_KERNEL_ARGS"},
        {CL_INVALID_WORK_GROUP_SIZE, "CL_INVALID_WORK_GROUP_SIZE; use a smaller local size"},
        {CL_INVALID_WORK_ITEM_SIZE, "CL_INVALID_WORK_ITEM_SIZE; use a smaller local size"},
        {CL_INVALID_OPERATION, "CL_INVALID_OPERATION"},
        {CL_INVALID_BUFFER_SIZE, "CL_INVALID_BUFFER_SIZE; use smaller buffers"},
        {CL_INVALID_GLOBAL_WORK_SIZE, "CL_INVALID_GLOBAL_WORK_SIZE; use a smaller range"},
        {-9999, "NVIDIA's error -9999; look for an access out of bounds"},
    };
    const auto known = meanings.find(error.err());
    return fmt::format("{} failed with {}", error.what(),
                       known == meanings.end() ? fmt::format("error {}", error.err()) : std::string(known->second));
}

} // namespace leash
