leash_library(board
    SOURCES Bell.cpp Board.cpp BoardDevices.cpp CapSettings.cpp DispatchFeed.cpp Throttle.cpp
    USES leash_throttle)
