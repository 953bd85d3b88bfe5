# A library for other people's processes, which exports only the names that match EXPORTS.
function(leash_guest_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" EXPORTS)
    add_library(${name} MODULE)
    leash_configure(${name} ${arg_UNPARSED_ARGUMENTS})
    set(map ${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
    file(CONFIGURE OUTPUT ${map} CONTENT "{ global: ${arg_EXPORTS}; local: *; };\n")
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${GPULEASH_LIBEXEC} LINK_DEPENDS ${map})
    target_link_options(${name} PRIVATE LINKER:--version-script=${map})
endfunction()

leash_guest_library(gpuleash-layer SOURCES opencl.cpp USES leash_layer
    EXPORTS clGetLayerInfo clInitLayer clInitLayerWithProperties clDeinitLayer)
leash_guest_library(gpuleash-vulkan SOURCES vulkan.cpp USES leash_vulkan_layer
    EXPORTS vkNegotiateLoaderLayerInterfaceVersion)
configure_file(vulkan.json ${GPULEASH_LIBEXEC}/vulkan/gpuleash.json COPYONLY)

# Python distributions bring a C++ library that can be older than ours. Its new and delete must still give way to a
# program's own, since those allocate the strings that libfmt returns.
leash_guest_library(gpuleash-cuda SOURCES cuda.cpp USES leash_cuda_layer
    EXPORTS gpuleashHandleCall _Znw* _Zna* _Zdl* _Zda*)
target_link_options(gpuleash-cuda PRIVATE -static-libstdc++)

# It enters every child, so it needs nothing but the C library. Its dlsym() must end in a jump in every kind of build.
leash_guest_library(gpuleash-preload SOURCES ${PROJECT_SOURCE_DIR}/core/programs/cuda/Preload.cpp USES ${CMAKE_DL_LIBS}
    EXPORTS dlsym cu* hip* _Z24hip*)
target_compile_options(gpuleash-preload PRIVATE -O2 -fno-exceptions -fno-sanitize=all -U_GLIBCXX_ASSERTIONS)
target_link_options(gpuleash-preload PRIVATE -fno-sanitize=all)
add_dependencies(gpuleash-preload gpuleash-cuda)

# Put first on a program's library path, these make both of the loader's names lead to one that has layers.
cmake_path(GET OpenCL_LIBRARY PARENT_PATH loader_folder)
file(MAKE_DIRECTORY ${GPULEASH_LIBEXEC}/loader)
foreach(name libOpenCL.so libOpenCL.so.1)
    file(CREATE_LINK ${loader_folder}/libOpenCL.so.1 ${GPULEASH_LIBEXEC}/loader/${name} SYMBOLIC)
endforeach()

leash_program(gpuleash-builder ${GPULEASH_LIBEXEC} SOURCES builder.cpp USES leash_program_link leash_driver)
leash_program(gpuleash-wrapper ${GPULEASH_LIBEXEC} SOURCES wrapper.cpp USES leash_program_supervisor)
