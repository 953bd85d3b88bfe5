leash_program(gpuleash-window ${GPULEASH_LIBEXEC} SOURCES main.cpp USES leash_ui)
