find_library(REAL_HIP amdhip64 REQUIRED)

function(leash_stand_in name file)
    add_library(${name} SHARED ${ARGN})
    set_target_properties(${name} PROPERTIES
        LIBRARY_OUTPUT_DIRECTORY ${GPULEASH_LIBEXEC}/stand-ins PREFIX "" SUFFIX "" OUTPUT_NAME ${file})
    target_link_libraries(${name} PRIVATE leash_options ${CMAKE_DL_LIBS})
    target_compile_definitions(${name} PRIVATE __HIP_PLATFORM_AMD__)
    target_compile_options(${name} PRIVATE -O2)
    add_dependencies(gpuleash-tests ${name})
endfunction()

leash_stand_in(stand-in-cuda libcuda.so.1 StandInCuda.cpp)
target_link_options(stand-in-cuda PRIVATE LINKER:-Bsymbolic)
leash_stand_in(stand-in-hip libamdhip64.so.6 StandInHip.cpp)
target_link_options(stand-in-hip PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/hip.map)
leash_stand_in(linked-to-stand-ins liblinked-to-stand-ins.so Linked.cpp)
target_link_libraries(linked-to-stand-ins PRIVATE stand-in-cuda stand-in-hip)

leash_program(gpuleash-cuda-client ${GPULEASH_BIN} SOURCES client.cpp OwnAllocator.cpp USES fmt::fmt ${CMAKE_DL_LIBS})
add_dependencies(gpuleash-tests gpuleash-cuda-client)

# It is apart because of HIP's headers.
leash_program(gpuleash-hip-tests ${GPULEASH_BIN} SOURCES HipHooksTest.cpp USES leash_base GTest::gmock_main)
target_compile_definitions(gpuleash-hip-tests PRIVATE __HIP_PLATFORM_AMD__ GPULEASH_REAL_HIP="${REAL_HIP}")
gtest_discover_tests(gpuleash-hip-tests DISCOVERY_MODE PRE_TEST)
