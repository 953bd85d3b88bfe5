add_library(gpuleash-layer MODULE)
leash_configure(gpuleash-layer SOURCES entry.cpp USES leash_layer)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(gpuleash-layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${GPULEASH_LIBEXEC} LINK_DEPENDS ${exports})
# It is never unloaded, since its threads last as long as the process.
target_link_options(gpuleash-layer PRIVATE
    LINKER:--version-script=${exports},-z,defs,-z,nodelete,--wrap=__cxa_atexit)

# Put first on a program's library path, these make both of the loader's names lead to one that has layers.
cmake_path(GET OpenCL_LIBRARY PARENT_PATH loader_folder)
file(MAKE_DIRECTORY ${GPULEASH_LIBEXEC}/loader)
foreach(name libOpenCL.so libOpenCL.so.1)
    file(CREATE_LINK ${loader_folder}/libOpenCL.so.1 ${GPULEASH_LIBEXEC}/loader/${name} SYMBOLIC)
endforeach()

leash_program(gpuleash-builder ${GPULEASH_LIBEXEC} SOURCES builder.cpp USES leash_program_link leash_driver)
leash_program(gpuleash-wrapper ${GPULEASH_LIBEXEC} SOURCES wrapper.cpp USES leash_program_supervisor)
