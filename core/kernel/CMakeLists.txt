leash_library(kernel
    SOURCES BuildOptions.cpp Formula.cpp KernelTool.cpp Signature.cpp
    USES leash_base)
