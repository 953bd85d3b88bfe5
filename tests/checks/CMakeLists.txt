add_library(faulty-compiler MODULE FaultyCompiler.cpp)
set_target_properties(faulty-compiler PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${GPULEASH_LIBEXEC})
target_link_libraries(faulty-compiler PRIVATE leash_options)
target_compile_definitions(faulty-compiler PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_compile_options(faulty-compiler PRIVATE -O0)
add_dependencies(gpuleash-tests faulty-compiler)

leash_program(gpuleash-survey ${GPULEASH_BIN} SOURCES Survey.cpp USES leash_fuzz leash_job)
target_compile_options(gpuleash-survey PRIVATE -O0)
