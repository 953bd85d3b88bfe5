leash_library(telemetry
    SOURCES Amdgpu.cpp Card.cpp CpuLoad.cpp Nvml.cpp Sensor.cpp Sysfs.cpp
    USES leash_device PkgConfig::libdrm ${CMAKE_DL_LIBS})
