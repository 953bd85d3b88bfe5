leash_program(gpuleash-worker ${GPULEASH_LIBEXEC} SOURCES main.cpp USES leash_recorder_link leash_runner leash_selftest)
leash_program(gpuleash-keeper ${GPULEASH_LIBEXEC} SOURCES keeper.cpp USES leash_keeper)
leash_program(gpuleash-recorder ${GPULEASH_LIBEXEC} SOURCES recorder.cpp USES leash_history)
add_dependencies(gpuleash-worker gpuleash-keeper gpuleash-recorder)
