pkg_check_modules(libudev REQUIRED IMPORTED_TARGET libudev)

leash_library(sensors FOLDERS sensors USES leash_board PkgConfig::libdrm PkgConfig::libudev ${CMAKE_DL_LIBS})
leash_library(timeline FOLDERS timeline USES leash_sensors)
leash_library(keeper FOLDERS keeper USES leash_sensors)

# The self-test needs a driver, which the command line must not load.
leash_library(doctor FOLDERS doctor EXCEPT doctor/SelfTest.cpp USES leash_sensors)
leash_library(selftest SOURCES doctor/SelfTest.cpp USES leash_driver)
