leash_program(gpuleash-kernel-tool ${GPULEASH_LIBEXEC} SOURCES kernel-tool/main.cpp USES leash_rewrite)
add_subdirectory(worker)

file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp)
leash_program(gpuleash ${GPULEASH_BIN}
    SOURCES ${commands}
    USES leash_queue leash_telemetry CLI11::CLI11
    PRECOMPILE ${GPULEASH_COMMON_HEADERS} <CLI/CLI.hpp>)

leash_data(kernels ${PROJECT_SOURCE_DIR}/kernels/*)

if(GPULEASH_WINDOW)
    add_subdirectory(window)
endif()
