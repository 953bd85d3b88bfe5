find_package(Qt6 REQUIRED COMPONENTS Test)

file(GLOB tests CONFIGURE_DEPENDS *Test.cpp)
leash_tests(gpuleash-window-tests SOURCES ${tests} main.cpp USES leash_ui GTest::gtest Qt6::Test)
leash_tests(gpuleash-window-bench SOURCES WindowBench.cpp USES leash_ui Qt6::Test)
leash_tests(gpuleash-action-bench SOURCES ActionBench.cpp USES leash_ui GTest::gtest Qt6::Test)

add_test(NAME window COMMAND gpuleash-window-tests)
set_tests_properties(window PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen)
