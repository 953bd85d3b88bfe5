leash_library(examine
    SOURCES Deep.cpp Examine.cpp OclgrindLog.cpp Simulation.cpp
    USES leash_run)
