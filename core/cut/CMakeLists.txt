leash_library(cut
    SOURCES CutKernel.cpp
    USES leash_dispatch leash_report)
