#pragma once

#include "core/base/Files.h"
#include "core/base/Time.h"

#include <SQLiteCpp/SQLiteCpp.h>

namespace leash::history {

/// A parameter that is bytes rather than text.
struct Blob {
    std::string_view bytes;
};

/// An SQL statement that takes and gives our own types. Times are whole nanoseconds.
class Statement : SQLite::Statement {
public:
    using SQLite::Statement::Statement;

    /// Starts it afresh with these parameters.
    Statement& with(const auto&... values)
    {
        tryReset();
        [[maybe_unused]] int index = 0;
        (put(++index, values), ...);
        return *this;
    }

    /// Moves to the next row, if there is one, and reads its columns.
    bool next(auto&... values)
    {
        [[maybe_unused]] int index = 0;
        return executeStep() && ((get(getColumn(index++), values), ...), true);
    }

private:
    template <class T>
    void put(int index, const T& value)
    {
        if constexpr (requires { value.has_value(); })
            value ? put(index, *value) : bind(index);
        else if constexpr (std::is_same_v<T, Blob>)
            bind(index, static_cast<const void*>(value.bytes.data()), static_cast<int>(value.bytes.size()));
        else if constexpr (std::is_convertible_v<T, std::string_view>)
            bind(index, std::string(value));
        else if constexpr (std::is_same_v<T, Duration> || std::is_same_v<T, Instant>)
            bind(index, (value - T()).count());
        else
            bind(index, static_cast<std::conditional_t<std::is_floating_point_v<T>, double, std::int64_t>>(value));
    }

    template <class T>
    static void get(const SQLite::Column& column, T& value)
    {
        if constexpr (requires { value.has_value(); })
            column.isNull() ? value.reset() : get(column, value.emplace());
        else if constexpr (std::is_same_v<T, std::string>)
            value = column.getString();
        else if constexpr (std::is_same_v<T, Duration> || std::is_same_v<T, Instant>)
            value = T(Duration(column.getInt64()));
        else if constexpr (std::is_floating_point_v<T>)
            value = column.getDouble();
        else
            value = static_cast<T>(column.getInt64());
    }
};

class Database : public SQLite::Database {
public:
    /// It waits for a lock long enough for every job's recorder to have its turn on a slow disk.
    explicit Database(const fs::path& path)
        : SQLite::Database(path.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, 30s / 1ms)
    {
    }

    Statement prepare(const char* sql) { return {*this, sql}; }
    void run(const char* sql, const auto&... values) { prepare(sql).with(values...).next(); }

    /// The first column of the first row.
    std::optional<std::int64_t> number(const char* sql, const auto&... values)
    {
        std::optional<std::int64_t> result;
        prepare(sql).with(values...).next(result);
        return result;
    }
};

} // namespace leash::history
