leash_library(job
    SOURCES Array.cpp Csv.cpp DataFile.cpp Evaluator.cpp Examples.cpp Expectation.cpp JobFile.cpp JobText.cpp
            KnownLaunches.cpp LaunchShape.cpp MemoryPlanner.cpp Npy.cpp Overriding.cpp Plan.cpp TomlFields.cpp
    USES leash_check tomlplusplus::tomlplusplus PkgConfig::muparser)
