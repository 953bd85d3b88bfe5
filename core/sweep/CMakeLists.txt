leash_library(sweep
    SOURCES Axis.cpp Sweep.cpp Values.cpp
    USES leash_history)
target_compile_options(leash_sweep PRIVATE -O1)
