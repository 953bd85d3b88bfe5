leash_library(inspect
    SOURCES BuildCost.cpp Cell.cpp Comparisons.cpp Findings.cpp Functions.cpp Inspect.cpp LoopFacts.cpp NumberWatch.cpp
            Object.cpp Races.cpp Shapes.cpp Stores.cpp Sums.cpp Walker.cpp WalkerBuiltins.cpp WalkerExpressions.cpp
            WalkerLoops.cpp WalkerStatements.cpp Witnesses.cpp
    USES leash_check leash_rewrite)

# The rewriter's precompiled Clang, once that target exists. It needs the rewriter's options.
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL target_precompile_headers leash_inspect REUSE_FROM leash_rewrite)
target_compile_options(leash_inspect PRIVATE -O1 -Wno-nonnull)
