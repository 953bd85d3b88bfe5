# The target `clang`. Clang's own CMake package insists on every tool that it was built with, so ask llvm-config instead.
find_program(LLVM_CONFIG NAMES llvm-config-19 llvm-config-22 llvm-config REQUIRED)
function(llvm_config result)
    execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE
                    COMMAND_ERROR_IS_FATAL ANY)
    separate_arguments(output)
    set(${result} ${output} PARENT_SCOPE)
endfunction()
llvm_config(llvm_version --version)
llvm_config(llvm_includes --includedir)
llvm_config(llvm_libdir --libdir)
string(REGEX MATCH "^[0-9]+" llvm_major ${llvm_version})
if(NOT llvm_major EQUAL 19 AND llvm_major LESS 22)
    message(FATAL_ERROR "${LLVM_CONFIG} is of version ${llvm_version}; set LLVM_CONFIG to one of version 19 or 22")
endif()
set(CLANG_OPENCL_HEADER ${llvm_libdir}/clang/${llvm_major}/include/opencl-c-base.h)

add_library(clang INTERFACE)
target_include_directories(clang SYSTEM INTERFACE ${llvm_includes})

# Static linking makes the kernel tool start in milliseconds and lets the bundle carry it. Arch has no archives.
option(GPULEASH_SHARED_CLANG "Link libclang-cpp and libLLVM even where there are static archives" OFF)
file(GLOB clang_archives ${llvm_libdir}/libclang[A-Z]*.a)
if(clang_archives AND NOT GPULEASH_SHARED_CLANG)
    llvm_config(llvm_libraries --link-static --libfiles frontendopenmp frontendhlsl frontenddriver option profiledata
                support targetparser windowsdriver)
    target_link_libraries(clang INTERFACE "$<LINK_GROUP:RESCAN,${clang_archives}>" ${llvm_libraries} z zstd
                          Threads::Threads ${CMAKE_DL_LIBS})
else()
    llvm_config(llvm_libraries --link-shared --libfiles)
    find_library(clang_library clang-cpp PATHS ${llvm_libdir} NO_DEFAULT_PATH NO_CACHE REQUIRED)
    target_link_libraries(clang INTERFACE ${clang_library} ${llvm_libraries})
endif()
