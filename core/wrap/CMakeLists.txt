# What the layer shares with the supervisor is apart, so that a wrapped program loads none of the latter's libraries.
leash_library(wrap
    SOURCES Attachment.cpp Checker.cpp FatalTwins.cpp Journal.cpp TrialBuild.cpp
    USES leash_check leash_report)

leash_library(program_supervisor
    SOURCES ChildProgram.cpp ProgramSupervisor.cpp
    USES leash_keeper leash_recorder_link leash_wrap)
