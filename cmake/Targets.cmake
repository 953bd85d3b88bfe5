include(GNUInstallDirs)

# Programs find each other by relative path, so an installation can be moved. The build folder is laid out like one.
file(RELATIVE_PATH bin_to_helpers ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/gpuleash)
file(RELATIVE_PATH helpers_to_data ${CMAKE_INSTALL_FULL_LIBEXECDIR}/gpuleash ${CMAKE_INSTALL_FULL_DATADIR}/gpuleash)
set(GPULEASH_BIN ${PROJECT_BINARY_DIR}/bin)
cmake_path(SET GPULEASH_LIBEXEC NORMALIZE ${GPULEASH_BIN}/${bin_to_helpers})
cmake_path(SET GPULEASH_SHARE NORMALIZE ${GPULEASH_LIBEXEC}/${helpers_to_data})

add_library(leash_options INTERFACE)
target_include_directories(leash_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(leash_options INTERFACE GPULEASH_VERSION="${PROJECT_VERSION}")
target_compile_options(leash_options INTERFACE
    -Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffunction-sections $<$<BOOL:${GPULEASH_WERROR}>:-Werror>)
# From version 11, fmt::join is no longer in format.h.
if(fmt_VERSION VERSION_GREATER_EQUAL 11)
    target_compile_options(leash_options INTERFACE "SHELL:$<$<COMPILE_LANGUAGE:CXX>:-include fmt/ranges.h>")
endif()
target_link_options(leash_options INTERFACE LINKER:--gc-sections LINKER:--as-needed)

# Gives a target the project's options, its libraries, and a precompiled header for the slow ones among them.
# Its sources are SOURCES, and all that are in FOLDERS but for EXCEPT.
function(leash_configure target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;FOLDERS;EXCEPT;USES;PRECOMPILE")
    foreach(folder ${arg_FOLDERS})
        file(GLOB found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp)
        list(REMOVE_ITEM found ${arg_EXCEPT})
        list(APPEND arg_SOURCES ${found})
    endforeach()
    target_sources(${target} PRIVATE ${arg_SOURCES})
    target_link_libraries(${target} PUBLIC leash_options ${arg_USES})
    if(arg_PRECOMPILE)
        target_precompile_headers(${target} PRIVATE ${arg_PRECOMPILE})
    endif()
endfunction()

function(leash_library name)
    add_library(leash_${name} STATIC)
    # The layer is a shared library made of these.
    set_target_properties(leash_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
    leash_configure(leash_${name} ${ARGN})
endfunction()

function(leash_program name folder)
    add_executable(${name})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder})
    leash_configure(${name} ${ARGN})
endfunction()

# Copies the files that match the patterns into a folder of the installed data.
function(leash_data folder)
    file(GLOB files CONFIGURE_DEPENDS ${ARGN})
    foreach(file ${files})
        cmake_path(GET file FILENAME name)
        configure_file(${file} ${GPULEASH_SHARE}/${folder}/${name} COPYONLY)
    endforeach()
endfunction()
