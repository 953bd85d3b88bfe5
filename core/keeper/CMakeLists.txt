leash_library(keeper
    SOURCES CapKeeper.cpp
    USES leash_telemetry)

cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL target_link_libraries gpuleash PUBLIC leash_keeper)
