leash_program(gpuleash-kernel-tool ${GPULEASH_LIBEXEC} SOURCES kernel-tool/main.cpp USES leash_rewrite)
leash_program(gpuleash-worker ${GPULEASH_LIBEXEC} SOURCES worker/main.cpp USES leash_run)
leash_program(gpuleash ${GPULEASH_BIN}
    SOURCES cli/DeviceCommands.cpp cli/JobCommand.cpp cli/MonitorCommand.cpp cli/SteeringCommands.cpp cli/Terminal.cpp
            cli/main.cpp
    USES leash_queue leash_telemetry CLI11::CLI11
    PRECOMPILE ${GPULEASH_COMMON_HEADERS})

leash_data(kernels ${PROJECT_SOURCE_DIR}/kernels/*)

if(GPULEASH_WINDOW)
    add_subdirectory(window)
endif()
