leash_library(layer
    SOURCES Arguments.cpp BuildHooks.cpp CutLaunch.cpp CutterStore.cpp Driver.cpp Enqueue.cpp EventHooks.cpp Exit.cpp
            Failures.cpp Guest.cpp KernelHooks.cpp Lane.cpp LaunchCall.cpp Origin.cpp Pacer.cpp ProgramBuild.cpp
            ProgramHooks.cpp QueueHooks.cpp Session.cpp Site.cpp Tally.cpp Trial.cpp Twins.cpp WaitingRoom.cpp
            Wrapped.cpp
    USES leash_cut leash_wrap)
