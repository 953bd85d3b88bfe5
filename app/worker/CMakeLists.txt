leash_program(gpuleash-worker ${GPULEASH_LIBEXEC} SOURCES main.cpp USES leash_run)
