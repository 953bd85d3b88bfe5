cmake_minimum_required(VERSION 3.25)
project(gpuleash VERSION 0.1.0 LANGUAGES CXX)

option(GPULEASH_WINDOW "Build the window, which needs Qt" ON)
option(GPULEASH_TESTS "Build the tests and benchmarks" OFF)
option(GPULEASH_WERROR "Treat compiler warnings as errors" OFF)
option(CMAKE_UNITY_BUILD "Compile a target's sources together, so that they share the work on library headers" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 20)

include(cmake/Dependencies.cmake)
include(cmake/Clang.cmake)
include(cmake/Targets.cmake)

add_subdirectory(core)
if(GPULEASH_WINDOW)
    add_subdirectory(ui)
endif()
add_subdirectory(app)

if(GPULEASH_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

include(cmake/Install.cmake)
