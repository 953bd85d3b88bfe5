pkg_check_modules(sqlite3 REQUIRED IMPORTED_TARGET sqlite3)

# What a job's supervisor needs, so that SQLite stays out of every process with a driver.
leash_library(recorder_link
    SOURCES RecorderLink.cpp
    USES leash_queue)

leash_library(history
    SOURCES Comparison.cpp Database.cpp Diff.cpp Export.cpp History.cpp Recorder.cpp Recording.cpp Rerun.cpp
            SizeLimit.cpp Sources.cpp Tables.cpp
    USES leash_recorder_link leash_telemetry PkgConfig::sqlite3)

# Its time goes into SQLite, and optimising harder would only slow the build.
target_compile_options(leash_history PRIVATE -O1)
