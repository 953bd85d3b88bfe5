# Apart, since the layer reports too and must not load the libraries that read job files.
leash_library(report
    SOURCES Report.cpp
    USES leash_board leash_sizing)

leash_library(queue
    SOURCES JobRequest.cpp Jobs.cpp Spool.cpp
    USES leash_job leash_report)
