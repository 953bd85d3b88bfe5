find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)
pkg_check_modules(gles REQUIRED IMPORTED_TARGET egl glesv2)
find_file(LAVAPIPE NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json PATHS /usr/share/vulkan/icd.d REQUIRED)

# Nothing here does work of its own that is timed, and optimising it would double the time to build it.
add_compile_options(-O0)

function(leash_tests name)
    leash_program(${name} ${GPULEASH_BIN} ${ARGN})
    target_sources(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests/support/OwnDriver.cpp)
    target_link_libraries(${name} PRIVATE leash_test_support)
    target_compile_definitions(${name} PRIVATE GPULEASH_SOURCE="${PROJECT_SOURCE_DIR}"
        GPULEASH_LAVAPIPE="${LAVAPIPE}")
    add_dependencies(${name} gpuleash gpuleash-worker gpuleash-kernel-tool)
endfunction()

function(leash_test_layer name source)
    add_library(${name} MODULE ${source})
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${GPULEASH_LIBEXEC})
    target_link_libraries(${name} PRIVATE leash_options)
    target_compile_definitions(${name} PRIVATE CL_TARGET_OPENCL_VERSION=300)
    add_dependencies(gpuleash-tests ${name})
endfunction()

leash_library(test_support SOURCES support/Sandbox.cpp USES leash_base)
leash_library(fuzz FOLDERS fuzz EXCEPT fuzz/main.cpp USES leash_test_support)
leash_program(gpuleash-fuzz ${GPULEASH_BIN} SOURCES fuzz/main.cpp USES leash_fuzz CLI11::CLI11)
leash_program(gpuleash-survey ${GPULEASH_BIN} SOURCES kernel/Survey.cpp USES leash_fuzz leash_job_file)
leash_program(gpuleash-bench ${GPULEASH_BIN}
    FOLDERS bench
    USES leash_test_support leash_queue leash_sensors CLI11::CLI11 PkgConfig::gles)
leash_data(bench bench/jobs/* bench/*.py programs/vulkan/made_up_model.py cases/exact/cheap_then_costly.cl)

# The other wings' tests need libraries or a main() of their own.
leash_tests(gpuleash-tests
    FOLDERS base cap kernel cutting jobs programs releases EXCEPT kernel/Survey.cpp
    USES leash_fuzz leash_pacer leash_program_link leash_queue GTest::gmock_main rapidcheck)
# Jobs::Start::Now would shadow a type of the pacer's.
set_source_files_properties(jobs/QueueTest.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
gtest_discover_tests(gpuleash-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 900 ENVIRONMENT RC_PARAMS=seed=1)
leash_test_layer(faulty-compiler support/FaultyCompiler.cpp)
leash_test_layer(habits support/Habits.cpp)

foreach(folder monitor history programs/clients amd programs/cuda programs/vulkan faults packaging)
    add_subdirectory(${folder})
endforeach()
if(GPULEASH_WINDOW)
    add_subdirectory(window)
endif()
