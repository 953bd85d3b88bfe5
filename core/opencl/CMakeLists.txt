leash_library(opencl
    SOURCES Compiler.cpp Device.cpp OpenCl.cpp PinnedMemory.cpp
    USES leash_device leash_kernel opencl)
