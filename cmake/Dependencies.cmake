find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(CLI11 REQUIRED)
find_package(OpenCL REQUIRED)
pkg_check_modules(muparser REQUIRED IMPORTED_TARGET muparser)
pkg_check_modules(libdrm REQUIRED IMPORTED_TARGET libdrm libdrm_amdgpu)

# Debian's opencl.hpp does not compile with a minimum of 120 and a target of 300.
add_library(opencl INTERFACE)
target_link_libraries(opencl INTERFACE OpenCL::OpenCL)
target_compile_definitions(opencl INTERFACE
    CL_HPP_MINIMUM_OPENCL_VERSION=110 CL_HPP_TARGET_OPENCL_VERSION=300 CL_HPP_ENABLE_EXCEPTIONS
    CL_USE_DEPRECATED_OPENCL_1_2_APIS)

# Clang's own CMake package insists on every tool that it was built with, so ask llvm-config instead. Static linking
# makes the kernel tool start in milliseconds and lets the bundle carry it.
find_program(LLVM_CONFIG NAMES llvm-config-19 llvm-config REQUIRED)
function(llvm_config result)
    execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE
                    COMMAND_ERROR_IS_FATAL ANY)
    separate_arguments(output)
    set(${result} ${output} PARENT_SCOPE)
endfunction()
llvm_config(llvm_version --version)
llvm_config(llvm_includes --includedir)
llvm_config(llvm_libdir --libdir)
llvm_config(llvm_libraries --link-static --libfiles frontendopenmp frontendhlsl frontenddriver option profiledata
            support targetparser windowsdriver)
string(REGEX MATCH "^[0-9]+" llvm_major ${llvm_version})
set(CLANG_OPENCL_HEADER ${llvm_libdir}/clang/${llvm_major}/include/opencl-c-base.h)

add_library(clang INTERFACE)
target_include_directories(clang SYSTEM INTERFACE ${llvm_includes})
foreach(part Frontend Driver Parse Serialization Sema APINotes Analysis Edit ASTMatchers AST Lex Basic Support)
    target_link_libraries(clang INTERFACE ${llvm_libdir}/libclang${part}.a)
endforeach()
target_link_libraries(clang INTERFACE ${llvm_libraries} z zstd Threads::Threads ${CMAKE_DL_LIBS})

if(GPULEASH_WINDOW)
    find_package(Qt6 REQUIRED COMPONENTS Widgets PrintSupport)
    find_package(QCustomPlotQt6 REQUIRED)
endif()
