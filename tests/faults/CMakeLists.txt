find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB fault_tests CONFIGURE_DEPENDS *Test.cpp)
leash_program(gpuleash-fault-tests ${GPULEASH_BIN}
    SOURCES ${fault_tests}
    USES leash_fuzz leash_wrap GTest::gmock_main
    PRECOMPILE ${GPULEASH_COMMON_HEADERS} <random> <gmock/gmock.h>)
target_compile_definitions(gpuleash-fault-tests PRIVATE GPULEASH_SOURCE="${PROJECT_SOURCE_DIR}")
target_compile_options(gpuleash-fault-tests PRIVATE -O0)
gtest_discover_tests(gpuleash-fault-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 900)

leash_program(gpuleash-file-client ${GPULEASH_BIN} SOURCES FileClient.cpp USES opencl)
target_compile_options(gpuleash-file-client PRIVATE -O0)
