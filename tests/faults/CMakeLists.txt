file(GLOB fault_tests CONFIGURE_DEPENDS *Test.cpp)
leash_tests(gpuleash-fault-tests
    SOURCES ${fault_tests}
    USES leash_fuzz leash_queue leash_sensors leash_program_link GTest::gmock_main)
gtest_discover_tests(gpuleash-fault-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 900)

leash_program(gpuleash-file-client ${GPULEASH_BIN} SOURCES FileClient.cpp USES opencl)

leash_tests(gpuleash-thread-tests SOURCES Threads.cpp USES leash_dispatch leash_pacer GTest::gtest_main)
add_test(NAME threads COMMAND gpuleash-thread-tests)
add_test(NAME threads-in-the-layer COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/threads-in-the-layer.sh ${GPULEASH_BIN}
                                           ${GPULEASH_LIBEXEC}/stand-ins ${LAVAPIPE})
set_tests_properties(threads-in-the-layer PROPERTIES TIMEOUT 900)
add_custom_target(threaded DEPENDS gpuleash-thread-tests gpuleash gpuleash-layer gpuleash-builder gpuleash-kernel-tool
                                   gpuleash-client gpuleash-load gpuleash-vulkan gpuleash-vulkan-client
                                   gpuleash-cuda-client linked-to-stand-ins)

leash_program(gpuleash-endurance ${GPULEASH_BIN} SOURCES Endurance.cpp USES leash_test_support leash_board leash_kernel)
