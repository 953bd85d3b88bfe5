leash_library(sweep
    SOURCES Axis.cpp Sweep.cpp Values.cpp
    USES leash_history)
target_compile_options(leash_sweep PRIVATE -O1)
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL target_precompile_headers leash_sweep REUSE_FROM leash_history)
