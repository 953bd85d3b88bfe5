#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace leash {

namespace fs = std::filesystem;

class FileDescriptor {
public:
    FileDescriptor() = default;
    explicit FileDescriptor(int number)
        : m_number(number)
    {
    }
    FileDescriptor(FileDescriptor&& other) noexcept
        : m_number(std::exchange(other.m_number, -1))
    {
    }
    FileDescriptor& operator=(FileDescriptor other) noexcept
    {
        std::swap(m_number, other.m_number);
        return *this;
    }
    ~FileDescriptor();

    /// Opens close-on-exec, creating with mode 0600 if `flags` say so.
    static FileDescriptor open(const fs::path& path, int flags);

    int number() const { return m_number; }
    explicit operator bool() const { return m_number >= 0; }

    /// Writes everything, or returns false with errno set.
    bool write(std::string_view bytes) const;

    /// From the current position to the end; nothing, with errno set, if that fails.
    std::optional<std::string> readRest() const;

private:
    int m_number = -1;
};

/// Waits for an exclusive lock, which lasts as long as the descriptor.
FileDescriptor lockFile(const fs::path& path);

std::optional<std::string> tryReadFile(const fs::path& path);
std::string readFile(const fs::path& path);

/// As readFile, less a byte-order mark.
std::string readTextFile(const fs::path& path);

/// New contents for a file, which replace it whole on commit() and otherwise leave no trace.
class StagedFile {
public:
    explicit StagedFile(fs::path target);

    void write(std::string_view bytes);
    void commit();

private:
    fs::path m_target;
    FileDescriptor m_file;
    struct Remove {
        void operator()(const fs::path* path) const;
    };
    std::unique_ptr<const fs::path, Remove> m_staging;
};

void replaceFile(const fs::path& path, std::string_view contents);

} // namespace leash
