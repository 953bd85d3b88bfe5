leash_library(run
    SOURCES CrashBlame.cpp JobSource.cpp Ladder.cpp Logbook.cpp Memories.cpp Program.cpp Reporter.cpp Runner.cpp
            StepWay.cpp Supervisor.cpp Vigil.cpp
    USES leash_cut leash_results)
