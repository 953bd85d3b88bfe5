leash_library(run
    SOURCES Memories.cpp Program.cpp Reporter.cpp Runner.cpp Supervisor.cpp
    USES leash_cut leash_queue
    PRECOMPILE ${GPULEASH_COMMON_HEADERS} <CL/opencl.hpp>)
