leash_library(sizing
    SOURCES CutOptions.cpp Forecast.cpp FuelSizer.cpp Lesson.cpp Limits.cpp LocalSize.cpp RangeSizer.cpp Trust.cpp
            WayChooser.cpp
    USES leash_device leash_kernel)
