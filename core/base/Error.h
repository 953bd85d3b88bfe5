#pragma once

#include <fmt/format.h>

#include <stdexcept>

namespace leash {

enum class ExitStatus {
    Done = 0,
    Rejected = 1, // a result differs from `expect`, or the job needs --force
    BadInput = 2,
    BuildFailed = 3,
    RunFailed = 4,
    TimedOut = 5,
    Cancelled = 130,
};

/// A failure with a message for the user and the exit status that goes with it.
class Error : public std::runtime_error {
public:
    template <class... Args>
    Error(ExitStatus status, fmt::format_string<Args...> format, Args&&... args)
        : std::runtime_error(fmt::format(format, std::forward<Args>(args)...))
        , m_status(status)
    {
    }

    ExitStatus status() const { return m_status; }

private:
    ExitStatus m_status;
};

template <class... Args>
Error badInput(fmt::format_string<Args...> format, Args&&... args)
{
    return {ExitStatus::BadInput, format, std::forward<Args>(args)...};
}

/// `action` reads "cannot open x"; the reason comes from errno.
Error systemError(std::string_view action, ExitStatus status = ExitStatus::RunFailed);

} // namespace leash
