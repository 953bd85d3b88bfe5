find_program(GLSLANG glslangValidator REQUIRED)
find_package(glslang CONFIG REQUIRED)

foreach(name counts flat loops tallies waits)
    string(TOUPPER ${name} macro)
    add_custom_command(OUTPUT stir_${name}.h
        COMMAND ${GLSLANG} -V --quiet -D${macro}=1 --source-entrypoint main -e ${name} --vn ${name} -o stir_${name}.h
                ${CMAKE_CURRENT_SOURCE_DIR}/stir.comp
        DEPENDS stir.comp VERBATIM)
    list(APPEND shaders stir_${name}.h)
endforeach()
add_custom_target(test-shaders DEPENDS ${shaders})

leash_program(gpuleash-vulkan-client ${GPULEASH_BIN}
    SOURCES Fft.cpp Scenarios.cpp Workshop.cpp
    USES Vulkan::Vulkan fmt::fmt glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits)
target_include_directories(gpuleash-vulkan-client SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(gpuleash-vulkan-client PRIVATE VKFFT_BACKEND=0)
add_dependencies(gpuleash-vulkan-client test-shaders)

leash_test_layer(users-vulkan-layer UsersLayer.cpp)
add_dependencies(gpuleash-tests gpuleash-vulkan gpuleash-vulkan-client)

leash_program(gpuleash-vulkan-tests ${GPULEASH_BIN} SOURCES CuttingTest.cpp USES leash_vulkan_layer GTest::gmock_main)
target_include_directories(gpuleash-vulkan-tests SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(gpuleash-vulkan-tests test-shaders)
gtest_discover_tests(gpuleash-vulkan-tests DISCOVERY_MODE PRE_TEST)
