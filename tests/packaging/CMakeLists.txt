add_test(NAME installation COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installation.sh ${PROJECT_BINARY_DIR})
set_tests_properties(installation PROPERTIES TIMEOUT 900)
