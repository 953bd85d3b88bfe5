#include "core/base/Folders.h"

#include "core/base/Error.h"
#include "core/base/Process.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

namespace leash::folders {
namespace {

std::optional<fs::path> fromEnvironment(const char* variable)
{
    const auto value = currentEnvironment()[variable];
    return value.starts_with('/') ? std::optional<fs::path>(value) : std::nullopt;
}

fs::path privateFolder(const fs::path& folder)
{
    std::error_code ignored;
    fs::create_directories(folder.parent_path(), ignored);
    if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST)
        throw systemError(fmt::format("cannot create {}", folder.string()));
    return folder;
}

/// With a home that is missing or read-only, things are kept in the runtime folder, which lasts until the user logs
/// out.
fs::path xdgFolder(const char* variable, const char* underHome, int accessNeeded = W_OK)
{
    const auto home = fromEnvironment("HOME");
    if (const auto base = fromEnvironment(variable); base || home) {
        auto folder = (base ? *base : *home / underHome) / "gpuleash";
        std::error_code ignored;
        fs::create_directories(folder.parent_path(), ignored);
        if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST && errno != EACCES && errno != EROFS && errno != ENOENT)
            throw systemError(fmt::format("cannot create {}", folder.string()));
        // One that came back from a backup can be open to other users.
        if (struct stat status{}; stat(folder.c_str(), &status) == 0 && (status.st_mode & 077) != 0)
            chmod(folder.c_str(), status.st_mode & 0700);
        if (access(folder.c_str(), accessNeeded) == 0)
            return folder;
    }
    return privateFolder(runtime() / underHome / "gpuleash");
}

/// Of the file that this code is in: one of our programs, or the layer inside somebody else's.
fs::path ownFolder()
{
    Dl_info unused;
    link_map* object = nullptr;
    dladdr1(reinterpret_cast<void*>(&ownFolder), &unused, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
    return fs::canonical(*object->l_name ? object->l_name : "/proc/self/exe").parent_path();
}

const fs::path& helpersFolder()
{
    static const auto own = ownFolder();
    static const auto folder = own.filename() == "gpuleash" ? own : (own / GPULEASH_BIN_TO_HELPERS).lexically_normal();
    return folder;
}

} // namespace

fs::path config()
{
    // Caps that can only be read still hold.
    return xdgFolder("XDG_CONFIG_HOME", ".config", F_OK);
}

fs::path state()
{
    return xdgFolder("XDG_STATE_HOME", ".local/state");
}

fs::path cache()
{
    return xdgFolder("XDG_CACHE_HOME", ".cache");
}

fs::path runtime()
{
    const auto base = fromEnvironment("XDG_RUNTIME_DIR");
    auto folder = privateFolder(base ? *base / "gpuleash" : fs::path(fmt::format("/tmp/gpuleash-{}", geteuid())));

    // Whoever can write here can steer our jobs.
    struct stat status{};
    if (lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid()
        || (status.st_mode & 077) != 0) {
        throw Error(ExitStatus::RunFailed,
                    "{} must be a folder of yours with mode 0700; remove it, or point XDG_RUNTIME_DIR elsewhere",
                    folder.string());
    }
    return folder;
}

fs::path helper(std::string_view name)
{
    return helpersFolder() / name;
}

fs::path data()
{
    return (helpersFolder() / GPULEASH_HELPERS_TO_DATA).lexically_normal();
}

} // namespace leash::folders
