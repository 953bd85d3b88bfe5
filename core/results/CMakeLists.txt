leash_library(results
    SOURCES KeptResults.cpp NumberSummary.cpp ResultKeeper.cpp
    USES leash_queue)
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL target_precompile_headers leash_results REUSE_FROM leash_job)
