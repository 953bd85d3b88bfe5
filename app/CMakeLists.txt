leash_program(gpuleash-kernel-tool ${GPULEASH_LIBEXEC} SOURCES kernel-tool/main.cpp USES leash_checker)
leash_program(gpuleash-checker ${GPULEASH_LIBEXEC} SOURCES checker/main.cpp USES leash_job_check)
leash_program(gpuleash-probe ${GPULEASH_LIBEXEC} SOURCES probe/main.cpp USES leash_cuda_runtime leash_vulkan_devices)
add_subdirectory(worker)

pkg_check_modules(ncurses REQUIRED IMPORTED_TARGET ncursesw)
leash_program(gpuleash ${GPULEASH_BIN}
    FOLDERS cli
    USES leash_always leash_doctor leash_program_supervisor leash_sweep leash_timeline CLI11::CLI11 PkgConfig::ncurses)
add_dependencies(gpuleash gpuleash-checker gpuleash-preload gpuleash-probe gpuleash-recorder)

add_subdirectory(layer)

leash_data(kernels ${PROJECT_SOURCE_DIR}/kernels/*)

if(GPULEASH_WINDOW)
    add_subdirectory(window)
endif()
