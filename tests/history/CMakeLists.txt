leash_tests(gpuleash-history-tests FOLDERS . EXCEPT RecorderBench.cpp USES leash_sweep GTest::gmock_main)
gtest_discover_tests(gpuleash-history-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 900)

leash_tests(gpuleash-history-bench SOURCES RecorderBench.cpp USES leash_history)
