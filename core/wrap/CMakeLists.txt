leash_library(wrap
    SOURCES Attachment.cpp ChildProgram.cpp Journal.cpp Measurements.cpp ProgramSupervisor.cpp TrialBuild.cpp
    USES leash_queue
    PRECOMPILE ${GPULEASH_COMMON_HEADERS})
