find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB fault_tests CONFIGURE_DEPENDS *Test.cpp)
leash_program(gpuleash-fault-tests ${GPULEASH_BIN}
    SOURCES ${fault_tests}
    USES leash_fuzz leash_queue leash_telemetry leash_wrap GTest::gmock_main)
target_compile_definitions(gpuleash-fault-tests PRIVATE GPULEASH_SOURCE="${PROJECT_SOURCE_DIR}")
gtest_discover_tests(gpuleash-fault-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 900)

leash_program(gpuleash-file-client ${GPULEASH_BIN} SOURCES FileClient.cpp USES opencl)

leash_program(gpuleash-thread-tests ${GPULEASH_BIN} SOURCES Threads.cpp USES leash_dispatch leash_pacer GTest::gtest_main)
add_test(NAME threads COMMAND gpuleash-thread-tests)
add_test(NAME threads-in-the-layer COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/threads-in-the-layer.sh ${GPULEASH_BIN})
set_tests_properties(threads-in-the-layer PROPERTIES TIMEOUT 900)
add_custom_target(threaded DEPENDS gpuleash-thread-tests gpuleash gpuleash-layer gpuleash-builder gpuleash-kernel-tool
                                   gpuleash-client gpuleash-load)

leash_program(gpuleash-endurance ${GPULEASH_BIN} SOURCES Endurance.cpp USES leash_test_support leash_board leash_kernel)

foreach(target gpuleash-fault-tests gpuleash-file-client gpuleash-thread-tests gpuleash-endurance)
    target_compile_options(${target} PRIVATE -O0)
endforeach()
