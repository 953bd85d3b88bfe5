leash_library(doctor
    SOURCES Cards.cpp Devices.cpp Drivers.cpp KernelLog.cpp
    USES leash_telemetry)
leash_library(selftest
    SOURCES SelfTest.cpp
    USES leash_opencl)
