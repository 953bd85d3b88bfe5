leash_library(queue
    SOURCES JobRequest.cpp Jobs.cpp Report.cpp Spool.cpp
    USES leash_board leash_job)
