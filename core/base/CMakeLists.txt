leash_library(base
    SOURCES Cache.cpp Error.cpp Files.cpp Folders.cpp Lease.cpp Process.cpp Text.cpp Time.cpp
    USES fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
