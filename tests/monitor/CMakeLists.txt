pkg_check_modules(umockdev REQUIRED IMPORTED_TARGET umockdev-1.0)

# Under the real one's name, so that asking for that finds this one already loaded.
add_library(emulated_nvml SHARED EmulatedNvml.cpp)
target_link_libraries(emulated_nvml PRIVATE leash_options)
set_target_properties(emulated_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1)

leash_tests(gpuleash-monitor-tests
    FOLDERS . EXCEPT EmulatedNvml.cpp
    USES leash_doctor leash_keeper emulated_nvml PkgConfig::umockdev GTest::gmock)

add_test(NAME monitor COMMAND gpuleash-monitor-tests)
# A sanitizer makes its log's folder as it starts, which is too early for umockdev's mkdir.
set_property(TEST monitor PROPERTY ENVIRONMENT_MODIFICATION
    ASAN_OPTIONS=string_append::log_path=stderr UBSAN_OPTIONS=string_append::log_path=stderr:halt_on_error=1)
