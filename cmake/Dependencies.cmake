find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(CLI11 REQUIRED)
find_package(PNG REQUIRED)
find_package(OpenCL REQUIRED)
find_package(Vulkan REQUIRED)
find_library(SPIRV_TOOLS SPIRV-Tools REQUIRED)
pkg_check_modules(xxhash REQUIRED libxxhash)
pkg_check_modules(muparser REQUIRED IMPORTED_TARGET muparser)
pkg_check_modules(libdrm REQUIRED IMPORTED_TARGET libdrm libdrm_amdgpu)

# Debian's opencl.hpp does not compile with a minimum of 120 and a target of 300.
add_library(opencl INTERFACE)
target_link_libraries(opencl INTERFACE OpenCL::OpenCL)
target_compile_definitions(opencl INTERFACE
    CL_HPP_MINIMUM_OPENCL_VERSION=110 CL_HPP_TARGET_OPENCL_VERSION=300 CL_HPP_ENABLE_EXCEPTIONS
    CL_USE_DEPRECATED_OPENCL_1_2_APIS)

if(GPULEASH_WINDOW)
    find_package(Qt6 REQUIRED COMPONENTS Widgets PrintSupport)
    # That package is Debian's own. Elsewhere there is only a library and a header.
    find_package(QCustomPlotQt6 QUIET)
    if(NOT QCustomPlotQt6_FOUND)
        find_library(QCUSTOMPLOT NAMES qcustomplot-qt6 QCustomPlotQt6 REQUIRED)
        add_library(QCustomPlotQt6::QCustomPlotQt6 UNKNOWN IMPORTED)
        set_target_properties(QCustomPlotQt6::QCustomPlotQt6 PROPERTIES IMPORTED_LOCATION ${QCUSTOMPLOT})
    endif()
endif()
