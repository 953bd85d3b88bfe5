leash_library(pacer
    SOURCES Batch.cpp LaunchPrice.cpp PacedQueue.cpp Pacer.cpp Sampler.cpp
    USES leash_board)
