find_package(GTest REQUIRED)
pkg_check_modules(umockdev REQUIRED IMPORTED_TARGET umockdev-1.0)

# Under the real one's name, so that asking for that finds this one already loaded.
add_library(emulated_nvml SHARED EmulatedNvml.cpp)
target_link_libraries(emulated_nvml PRIVATE leash_options)
set_target_properties(emulated_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1)

leash_program(gpuleash-telemetry-tests ${GPULEASH_BIN}
    SOURCES CommandsTest.cpp EmulatedAmdgpu.cpp EmulatedCardsTest.cpp FilesTest.cpp
    USES leash_keeper leash_test_support emulated_nvml PkgConfig::umockdev GTest::gmock)
target_compile_definitions(gpuleash-telemetry-tests PRIVATE GPULEASH_SOURCE="${PROJECT_SOURCE_DIR}")
target_compile_options(gpuleash-telemetry-tests PRIVATE -O0)
add_dependencies(gpuleash-telemetry-tests gpuleash gpuleash-worker gpuleash-kernel-tool)

add_test(NAME telemetry COMMAND gpuleash-telemetry-tests)
# A sanitizer makes its log's folder as it starts, which is too early for umockdev's mkdir.
set_property(TEST telemetry PROPERTY ENVIRONMENT_MODIFICATION
    ASAN_OPTIONS=string_append::log_path=stderr UBSAN_OPTIONS=string_append::log_path=stderr:halt_on_error=1)
