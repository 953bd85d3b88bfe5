# cmake -Dprogram=... -Dversion=... -Dtemplate=... -Dpage=... -P Manual.cmake: the man page, from the program's options.
execute_process(COMMAND ${program} __manual OUTPUT_VARIABLE commands OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
configure_file(${template} ${page} @ONLY)
file(TOUCH ${page})
