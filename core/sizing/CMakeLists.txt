leash_library(sizing
    SOURCES CutOptions.cpp FuelSizer.cpp Limits.cpp LocalSize.cpp RangeSizer.cpp
    USES leash_device leash_kernel)
