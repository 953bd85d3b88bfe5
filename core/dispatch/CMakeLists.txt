leash_library(dispatch
    SOURCES Dispatcher.cpp RangeCutter.cpp ResumableCutter.cpp
    USES leash_board leash_opencl leash_sizing)
