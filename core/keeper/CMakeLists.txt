leash_library(keeper
    SOURCES CapKeeper.cpp
    USES leash_telemetry)
