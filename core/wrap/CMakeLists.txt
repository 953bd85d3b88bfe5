leash_library(wrap
    SOURCES Attachment.cpp Checker.cpp ChildProgram.cpp Journal.cpp Measurements.cpp ProgramSupervisor.cpp TrialBuild.cpp
    USES leash_check leash_keeper leash_recorder_link
    PRECOMPILE ${GPULEASH_COMMON_HEADERS})
