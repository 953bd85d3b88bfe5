leash_library(run
    SOURCES CutKernel.cpp Memories.cpp Program.cpp Reporter.cpp Runner.cpp Supervisor.cpp
    USES leash_dispatch leash_queue
    PRECOMPILE ${GPULEASH_COMMON_HEADERS} <CL/opencl.hpp>)
