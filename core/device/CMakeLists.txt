leash_library(device
    SOURCES DeviceInfo.cpp PciAddress.cpp
    USES leash_base)
