#pragma once

#include "core/base/Error.h"
#include "core/base/Files.h"
#include "core/base/Time.h"

#include <memory>

struct sqlite3;
struct sqlite3_stmt;

namespace leash::history {

/// The file is not a database, or no longer a sound one.
class DamagedDatabase : public Error {
public:
    using Error::Error;
};

class FullDisk : public Error {
public:
    using Error::Error;
};

/// A parameter that is bytes rather than text.
struct Blob {
    std::string_view bytes;
};

/// One SQL statement. Values reach it only as parameters, and times are whole nanoseconds.
class Statement {
public:
    Statement(sqlite3* connection, const char* sql);

    /// Starts it afresh with these parameters.
    template <class... Values>
    Statement& with(const Values&... values)
    {
        reset();
        [[maybe_unused]] int index = 0;
        (bind(++index, values), ...);
        return *this;
    }

    /// Moves to the next row, if there is one, and reads its columns.
    template <class... Values>
    bool next(Values&... values)
    {
        if (!step())
            return false;
        [[maybe_unused]] int index = 0;
        (read(index++, values), ...);
        return true;
    }

private:
    template <class T>
    static constexpr bool isWhole = std::is_integral_v<T> || std::is_enum_v<T>;

    void reset();
    bool step();
    bool isNull(int index) const;

    void bind(int index, std::int64_t value);
    void bind(int index, double value);
    void bind(int index, std::string_view value);
    void bind(int index, Blob value);
    void bind(int index, Duration value) { bind(index, value.count()); }
    void bind(int index, Instant value) { bind(index, value.time_since_epoch()); }
    template <class T, std::enable_if_t<isWhole<T>, int> = 0>
    void bind(int index, T value)
    {
        bind(index, static_cast<std::int64_t>(value));
    }
    template <class T>
    void bind(int index, const std::optional<T>& value)
    {
        if (value)
            bind(index, *value);
    }

    void read(int index, std::int64_t& value) const;
    void read(int index, double& value) const;
    void read(int index, std::string& value) const;
    void read(int index, Duration& value) const { value = Duration(column<std::int64_t>(index)); }
    void read(int index, Instant& value) const { value = Instant(column<Duration>(index)); }
    template <class T, std::enable_if_t<isWhole<T>, int> = 0>
    void read(int index, T& value) const
    {
        value = static_cast<T>(column<std::int64_t>(index));
    }
    template <class T>
    void read(int index, std::optional<T>& value) const
    {
        value = isNull(index) ? std::nullopt : std::optional(column<T>(index));
    }

    template <class T>
    T column(int index) const
    {
        T value{};
        read(index, value);
        return value;
    }

    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> m_statement;
};

/// A connection to an SQLite file. A transaction that is still open when it goes is rolled back.
class Database {
public:
    /// Creates the file, for the user alone, if there is none.
    explicit Database(const fs::path& path);

    /// Statements without parameters.
    void execute(const char* sql);

    Statement prepare(const char* sql) { return {m_connection.get(), sql}; }

    template <class... Values>
    void run(const char* sql, const Values&... values)
    {
        prepare(sql).with(values...).next();
    }

    /// The first column of the first row.
    template <class... Values>
    std::optional<std::int64_t> number(const char* sql, const Values&... values)
    {
        std::optional<std::int64_t> result;
        prepare(sql).with(values...).next(result);
        return result;
    }

private:
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> m_connection;
};

} // namespace leash::history
