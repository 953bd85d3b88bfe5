# What a layer shares with the supervisor is apart, so that a wrapped program loads none of the latter's libraries.
leash_library(program_link FOLDERS link USES leash_findings leash_report)
leash_library(program_supervisor FOLDERS supervisor USES leash_keeper leash_recorder_link leash_program_link)

# What the layers have in common. They are never unloaded, since their threads last as long as the process.
leash_library(guest FOLDERS guest USES leash_pacer leash_program_link ${CMAKE_DL_LIBS})
target_link_options(leash_guest INTERFACE LINKER:-z,defs,-z,nodelete,--wrap=__cxa_atexit)

leash_library(layer FOLDERS opencl USES leash_dispatch leash_guest)

leash_library(vulkan_devices SOURCES vulkan/Description.cpp USES leash_base Vulkan::Headers)
leash_library(vulkan_layer
    FOLDERS vulkan EXCEPT vulkan/Description.cpp
    USES leash_guest leash_vulkan_devices ${SPIRV_TOOLS})

leash_library(cuda_runtime SOURCES cuda/Runtime.cpp USES leash_base ${CMAKE_DL_LIBS})
leash_library(cuda_layer FOLDERS cuda EXCEPT cuda/Runtime.cpp cuda/Preload.cpp USES leash_guest leash_cuda_runtime)

pkg_check_modules(glib REQUIRED IMPORTED_TARGET GLOBAL glib-2.0)
leash_library(always FOLDERS always USES leash_queue)
target_link_libraries(leash_always PRIVATE PkgConfig::glib)
file(RELATIVE_PATH helpers_to_bin ${GPULEASH_LIBEXEC} ${GPULEASH_BIN})
target_compile_definitions(leash_always PRIVATE GPULEASH_HELPERS_TO_BIN="${helpers_to_bin}")
