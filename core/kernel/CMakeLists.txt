leash_library(kernel
    SOURCES BuildOptions.cpp BuildSteps.cpp Finding.cpp Formula.cpp KernelTool.cpp Nesting.cpp Number.cpp
            Signature.cpp Tokens.cpp
    USES leash_base)
