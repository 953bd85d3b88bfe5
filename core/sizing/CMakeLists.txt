leash_library(sizing
    SOURCES FuelSizer.cpp Limits.cpp RangeSizer.cpp
    USES leash_device leash_kernel)
