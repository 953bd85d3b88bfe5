leash_program(gpuleash-worker ${GPULEASH_LIBEXEC} SOURCES main.cpp USES leash_run leash_selftest)
leash_program(gpuleash-keeper ${GPULEASH_LIBEXEC} SOURCES keeper.cpp USES leash_keeper)
add_dependencies(gpuleash-worker gpuleash-keeper)
