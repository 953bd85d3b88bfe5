#include "core/base/Error.h"

#include <cerrno>
#include <system_error>

namespace leash {

Error systemError(std::string_view action, ExitStatus status)
{
    return {status, "{}: {}", action, std::generic_category().message(errno)};
}

} // namespace leash
