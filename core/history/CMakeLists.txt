find_package(SQLiteCpp REQUIRED)

# What a job's supervisor needs is apart, so that SQLite stays out of every process with a driver.
leash_library(recorder_link SOURCES store/RecorderLink.cpp USES leash_queue)
leash_library(history
    FOLDERS store EXCEPT store/RecorderLink.cpp
    USES leash_recorder_link leash_results leash_sensors SQLiteCpp)
leash_library(sweep FOLDERS sweep USES leash_history)

# Their time goes into SQLite, and optimising harder would only slow the build.
target_compile_options(leash_history PRIVATE -O1)
target_compile_options(leash_sweep PRIVATE -O1)
