leash_library(doctor
    SOURCES Cards.cpp Devices.cpp Drivers.cpp KernelLog.cpp
    USES leash_telemetry)
leash_library(selftest
    SOURCES SelfTest.cpp
    USES leash_opencl)

cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL target_link_libraries gpuleash PUBLIC leash_doctor)
