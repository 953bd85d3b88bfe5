#include "core/history/store/Database.h"

#include <sqlite3.h>
#include <sys/stat.h>

namespace leash::history {
namespace {

/// Long enough for every job's recorder to have its turn on a slow disk.
constexpr auto patienceForLock = 30'000ms;

void checkResult(sqlite3* connection, int result)
{
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE)
        return;
    const auto* path = sqlite3_db_filename(connection, "main");
    if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB)
        throw DamagedDatabase(ExitStatus::RunFailed, "{} is damaged: {}", path, sqlite3_errmsg(connection));
    if (result == SQLITE_FULL)
        throw FullDisk(ExitStatus::RunFailed, "cannot use {}: {}", path, sqlite3_errmsg(connection));
    throw Error(ExitStatus::RunFailed, "cannot use {}: {}", path, sqlite3_errmsg(connection));
}

} // namespace

Statement::Statement(sqlite3* connection, const char* sql)
    : m_statement(nullptr, sqlite3_finalize)
{
    sqlite3_stmt* statement = nullptr;
    checkResult(connection, sqlite3_prepare_v2(connection, sql, -1, &statement, nullptr));
    m_statement.reset(statement);
}

void Statement::reset()
{
    sqlite3_reset(m_statement.get());
    sqlite3_clear_bindings(m_statement.get());
}

bool Statement::step()
{
    const int result = sqlite3_step(m_statement.get());
    checkResult(sqlite3_db_handle(m_statement.get()), result);
    return result == SQLITE_ROW;
}

bool Statement::isNull(int index) const
{
    return sqlite3_column_type(m_statement.get(), index) == SQLITE_NULL;
}

void Statement::bind(int index, std::int64_t value)
{
    sqlite3_bind_int64(m_statement.get(), index, value);
}

void Statement::bind(int index, double value)
{
    sqlite3_bind_double(m_statement.get(), index, value);
}

void Statement::bind(int index, std::string_view value)
{
    sqlite3_bind_text64(m_statement.get(), index, value.empty() ? "" : value.data(), value.size(), SQLITE_TRANSIENT,
                        SQLITE_UTF8);
}

void Statement::bind(int index, Blob value)
{
    sqlite3_bind_blob64(m_statement.get(), index, value.bytes.data(), value.bytes.size(), SQLITE_TRANSIENT);
}

void Statement::read(int index, std::int64_t& value) const
{
    value = sqlite3_column_int64(m_statement.get(), index);
}

void Statement::read(int index, double& value) const
{
    value = sqlite3_column_double(m_statement.get(), index);
}

void Statement::read(int index, std::string& value) const
{
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(m_statement.get(), index));
    value.assign(bytes ? bytes : "", sqlite3_column_bytes(m_statement.get(), index));
}

Database::Database(const fs::path& path)
    : m_connection(nullptr, sqlite3_close)
{
    // Not with open(): closing any descriptor of the file would drop the locks of our other connections to it.
    mknod(path.c_str(), S_IFREG | 0600, 0);
    sqlite3* connection = nullptr;
    const int result = sqlite3_open_v2(path.c_str(), &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
    m_connection.reset(connection);
    if (result != SQLITE_OK)
        throw Error(ExitStatus::RunFailed, "cannot open {}: {}", path.string(), sqlite3_errstr(result));
    sqlite3_busy_timeout(connection, patienceForLock.count());
}

void Database::execute(const char* sql)
{
    checkResult(m_connection.get(), sqlite3_exec(m_connection.get(), sql, nullptr, nullptr, nullptr));
}

} // namespace leash::history
