leash_library(timeline
    SOURCES LatencyBins.cpp SensorThread.cpp Timeline.cpp
    USES leash_board leash_telemetry)
