leash_library(base FOLDERS . USES fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
