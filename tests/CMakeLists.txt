leash_library(test_support SOURCES support/Sandbox.cpp USES leash_base)
leash_library(fuzz SOURCES fuzz/RandomKernel.cpp fuzz/Trial.cpp USES leash_test_support)
leash_program(gpuleash-fuzz ${GPULEASH_BIN} SOURCES fuzz/main.cpp USES leash_fuzz CLI11::CLI11)
pkg_check_modules(gles REQUIRED IMPORTED_TARGET egl glesv2)
leash_program(gpuleash-bench ${GPULEASH_BIN}
    SOURCES bench/Auto.cpp bench/Bench.cpp bench/Caps.cpp bench/Ceilings.cpp bench/Chains.cpp bench/Cutting.cpp
            bench/Load.cpp bench/Neighbour.cpp bench/Sampling.cpp bench/WrappedCaps.cpp bench/Wrapping.cpp bench/main.cpp
    USES leash_test_support leash_queue leash_telemetry CLI11::CLI11 PkgConfig::gles)
leash_data(bench bench/jobs/* cases/exact/cheap_then_costly.cl)

find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)
file(GLOB test_sources CONFIGURE_DEPENDS unit/*.cpp e2e/*.cpp)
leash_program(gpuleash-tests ${GPULEASH_BIN}
    SOURCES ${test_sources}
    USES leash_fuzz leash_pacer leash_queue leash_sizing GTest::gmock_main rapidcheck)
target_compile_definitions(gpuleash-tests PRIVATE GPULEASH_SOURCE="${PROJECT_SOURCE_DIR}")
gtest_discover_tests(gpuleash-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 900 ENVIRONMENT RC_PARAMS=seed=1)

# Their own code does nothing that is timed, and optimising it would double the time to build them.
foreach(target leash_test_support leash_fuzz gpuleash-fuzz gpuleash-bench gpuleash-tests)
    target_compile_options(${target} PRIVATE -O0)
endforeach()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
    cmake_path(GET suite PARENT_PATH folder)
    if(GPULEASH_WINDOW OR NOT folder MATCHES "/window$")
        add_subdirectory(${folder})
    endif()
endforeach()
