leash_library(examine
    SOURCES Deep.cpp Examine.cpp OclgrindLog.cpp Simulation.cpp
    USES leash_run)
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL target_precompile_headers leash_examine REUSE_FROM leash_run)
