pkg_check_modules(libudev REQUIRED IMPORTED_TARGET libudev)

leash_library(telemetry
    SOURCES Amdgpu.cpp Attribute.cpp Card.cpp CpuLoad.cpp DescriptorSearch.cpp Doze.cpp DrmClients.cpp Fdinfo.cpp
            GpuMetrics.cpp Kfd.cpp Nvml.cpp Sensor.cpp Sysfs.cpp SysfsSensor.cpp Telemetry.cpp Udev.cpp Watchdog.cpp
    USES leash_board leash_device PkgConfig::libdrm PkgConfig::libudev ${CMAKE_DL_LIBS})
