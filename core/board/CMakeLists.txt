leash_library(board
    SOURCES Bell.cpp Board.cpp BoardDevices.cpp CapSettings.cpp DispatchFeed.cpp KernelCounts.cpp Nest.cpp
            StopFilter.cpp Throttle.cpp
    USES leash_throttle)
