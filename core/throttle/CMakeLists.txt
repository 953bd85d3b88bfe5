leash_library(throttle
    SOURCES BusyTime.cpp Cap.cpp Debt.cpp DispatchStatistics.cpp DispatchTimer.cpp LatencyHistogram.cpp
            Ledger.cpp
    USES leash_base)
