leash_library(layer
    SOURCES Arguments.cpp BuildHooks.cpp CutLaunch.cpp CutterStore.cpp Declarations.cpp Driver.cpp Enqueue.cpp
            EventHooks.cpp EventStamp.cpp Exit.cpp Failures.cpp Guest.cpp KernelHooks.cpp Lane.cpp LaunchCall.cpp
            Learner.cpp Origin.cpp ProgramBuild.cpp ProgramHooks.cpp QueueHooks.cpp Session.cpp Site.cpp Survey.cpp
            Trial.cpp Twins.cpp WaitingRoom.cpp Workshop.cpp Wrapped.cpp WrappedQueue.cpp
    USES leash_cut leash_pacer leash_wrap)
