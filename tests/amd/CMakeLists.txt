leash_test_layer(submissions Submissions.cpp)
target_include_directories(submissions SYSTEM PRIVATE ${libdrm_INCLUDE_DIRS})
leash_program(gpuleash-occupancy ${GPULEASH_BIN} SOURCES Occupancy.cpp USES leash_runner)

leash_tests(gpuleash-amd-tests SOURCES HabitsTest.cpp RusticlTest.cpp USES leash_job_file GTest::gmock_main)
add_dependencies(gpuleash-amd-tests gpuleash-client gpuleash-fuzz gpuleash-load gpuleash-occupancy gpuleash-workloads
    habits submissions witness)
gtest_discover_tests(gpuleash-amd-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 900)
