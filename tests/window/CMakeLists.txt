find_package(GTest REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Test)

file(GLOB tests CONFIGURE_DEPENDS *Test.cpp)
leash_program(gpuleash-window-tests ${GPULEASH_BIN}
    SOURCES ${tests} main.cpp
    USES leash_ui leash_test_support GTest::gtest Qt6::Test)
leash_program(gpuleash-window-bench ${GPULEASH_BIN}
    SOURCES WindowBench.cpp
    USES leash_ui leash_test_support Qt6::Test)
leash_program(gpuleash-action-bench ${GPULEASH_BIN}
    SOURCES ActionBench.cpp
    USES leash_ui leash_test_support GTest::gtest Qt6::Test)

# What is timed is in leash_ui, and optimising these would double the time to build them.
foreach(target gpuleash-window-tests gpuleash-window-bench gpuleash-action-bench)
    target_compile_options(${target} PRIVATE -O0)
    add_dependencies(${target} gpuleash gpuleash-worker gpuleash-kernel-tool)
endforeach()

add_test(NAME window COMMAND gpuleash-window-tests)
set_tests_properties(window PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen)
