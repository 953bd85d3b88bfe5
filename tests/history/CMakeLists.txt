leash_program(gpuleash-history-tests ${GPULEASH_BIN}
    SOURCES CommandsTest.cpp StoreTest.cpp SweepTest.cpp
    USES leash_sweep leash_test_support GTest::gmock_main)
target_compile_definitions(gpuleash-history-tests PRIVATE GPULEASH_SOURCE="${PROJECT_SOURCE_DIR}")
gtest_discover_tests(gpuleash-history-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 900)

leash_program(gpuleash-history-bench ${GPULEASH_BIN} SOURCES RecorderBench.cpp USES leash_history leash_test_support)

# What is timed is the recorder, and optimising these would double the time to build them.
foreach(target gpuleash-history-tests gpuleash-history-bench)
    target_compile_options(${target} PRIVATE -O0)
    add_dependencies(${target} gpuleash gpuleash-worker gpuleash-kernel-tool)
endforeach()
