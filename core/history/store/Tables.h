#pragma once

#include "core/history/store/Database.h"
#include "core/history/store/Recording.h"

/// How recordings lie in the database. Callers see to transactions.
namespace leash::history::tables {

/// Makes an empty file a history, and refuses one that is anything else.
void prepare(Database& database, const fs::path& path);

/// Adds what the database does not have of the recording yet.
void write(Database& database, const Recording& recording);

/// For a job whose recorder did not see it end.
void writeReport(Database& database, const PastJob& job);

std::optional<PastJob> readJob(Database& database, JobId id);
std::optional<Recording> read(Database& database, JobId id);

/// Ended jobs, from the newest, whose command, status or device has `filter` in it.
std::vector<PastJob> list(Database& database, std::string_view filter, std::size_t most);

} // namespace leash::history::tables
