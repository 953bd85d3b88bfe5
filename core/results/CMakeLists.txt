leash_library(results
    SOURCES KeptResults.cpp NumberSummary.cpp ResultKeeper.cpp
    USES leash_queue)
