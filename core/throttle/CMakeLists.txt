leash_library(throttle
    SOURCES BusyTime.cpp Cap.cpp CapLimits.cpp Ceilings.cpp Debt.cpp DispatchStatistics.cpp DispatchTimer.cpp
            Governor.cpp LatencyHistogram.cpp Ledger.cpp OpenTickets.cpp
    USES leash_base)
