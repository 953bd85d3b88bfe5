leash_library(timeline
    SOURCES Activity.cpp Buckets.cpp DispatchLog.cpp LatencyBins.cpp PhaseFeed.cpp SensorThread.cpp Series.cpp
            Shares.cpp Timeline.cpp
    USES leash_board leash_telemetry)
