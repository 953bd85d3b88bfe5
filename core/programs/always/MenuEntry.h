#pragma once

#include "core/base/Files.h"

#include <glib.h>

#include <map>
#include <memory>
#include <vector>

namespace leash::always {

/// A .desktop file, as far as what it starts is concerned.
class MenuEntry {
public:
    /// The folder whose entries hide the system's of the same id.
    static fs::path usersFolder();

    /// By id, such as "org.gimp.GIMP.desktop".
    static std::map<std::string, fs::path> usersFiles();
    static std::map<std::string, fs::path> systemsFiles();

    /// One that cannot be read starts nothing.
    explicit MenuEntry(const fs::path& file);

    /// As it is written there: a path, or a name to be found on the PATH. Empty if the entry is hidden.
    std::string program() const;

    /// Wherever the entry or one of its actions starts `from`, it now starts `to`.
    void replaceProgram(const std::string& from, const fs::path& to);

    /// So that the menu uses the entry's command, and leaves it out once the program has been uninstalled.
    void dependOn(const fs::path& program);

    std::string text() const;

private:
    std::vector<std::string> commandOf(const char* group) const;

    std::unique_ptr<GKeyFile, decltype(&g_key_file_unref)> m_keys{g_key_file_new(), g_key_file_unref};
};

} // namespace leash::always
