#include "core/programs/always/MenuEntry.h"

#include "core/base/Text.h"
#include "core/jobs/queue/Script.h"
#include "core/programs/always/Places.h"

#include <fmt/format.h>

#include <algorithm>

namespace leash::always {
namespace {

constexpr auto mainGroup = G_KEY_FILE_DESKTOP_GROUP;

void addEntriesIn(const fs::path& folder, std::map<std::string, fs::path>& files)
{
    std::error_code error;
    for (fs::recursive_directory_iterator each(folder, fs::directory_options::skip_permission_denied, error);
         !error && each != fs::recursive_directory_iterator(); each.increment(error)) {
        if (each->path().extension() != ".desktop")
            continue;
        std::string id = each->path().lexically_relative(folder);
        std::ranges::replace(id, '/', '-');
        files.emplace(id, *each);
    }
}

/// As the Desktop Entry Specification has it, which is not as a shell does.
std::string execQuoted(const std::string& word)
{
    if (!word.empty() && word.find_first_of(" \t\n\"'\\><~|&;$*?#()`") == std::string::npos)
        return word;
    std::string quoted;
    for (const char each : word)
        quoted += std::string_view("\"`$\\").find(each) == std::string_view::npos ? std::string{each}
                                                                                  : std::string{'\\', each};
    return '"' + quoted + '"';
}

/// A single one begins a field code, such as %f.
std::string withPercentsDoubled(std::string_view word)
{
    return fmt::format("{}", fmt::join(split(word, '%'), "%%"));
}

std::string withPercentsSingle(std::string word)
{
    for (auto place = word.find("%%"); place != std::string::npos; place = word.find("%%", place + 1))
        word.erase(place, 1);
    return word;
}

} // namespace

fs::path MenuEntry::usersFolder()
{
    return dataHome() / "applications";
}

std::map<std::string, fs::path> MenuEntry::usersFiles()
{
    std::map<std::string, fs::path> files;
    addEntriesIn(usersFolder(), files);
    return files;
}

std::map<std::string, fs::path> MenuEntry::systemsFiles()
{
    std::map<std::string, fs::path> files;
    for (const auto& folder : foldersIn("XDG_DATA_DIRS", "/usr/local/share:/usr/share")) {
        if (!isSameFile(folder, dataHome()))
            addEntriesIn(folder / "applications", files);
    }
    return files;
}

MenuEntry::MenuEntry(const fs::path& file)
{
    const int flags = G_KEY_FILE_KEEP_COMMENTS | G_KEY_FILE_KEEP_TRANSLATIONS;
    // Reading a pipe would never end.
    if (std::error_code ignored; fs::is_regular_file(file, ignored))
        g_key_file_load_from_file(m_keys.get(), file.c_str(), static_cast<GKeyFileFlags>(flags), nullptr);
}

std::vector<std::string> MenuEntry::commandOf(const char* group) const
{
    const g_autofree char* line = g_key_file_get_string(m_keys.get(), group, "Exec", nullptr);
    g_auto(GStrv) words = nullptr;
    int count = 0;
    if (!line || !g_shell_parse_argv(line, &count, &words, nullptr))
        return {};
    return {words, words + count};
}

std::string MenuEntry::program() const
{
    const auto words = commandOf(mainGroup);
    const bool isHidden = g_key_file_get_boolean(m_keys.get(), mainGroup, "Hidden", nullptr);
    return words.empty() || isHidden ? "" : withPercentsSingle(words[programPlaceIn(words)]);
}

void MenuEntry::replaceProgram(const std::string& from, const fs::path& to)
{
    g_auto(GStrv) groups = g_key_file_get_groups(m_keys.get(), nullptr);
    for (auto* group = groups; *group; ++group) {
        auto words = commandOf(*group);
        const auto place = programPlaceIn(words);
        const auto started = words.empty() ? "" : withPercentsSingle(words[place]);
        // An action can have the bare name where the entry has the path, or the other way round.
        if (started.empty() || (started != from && !isSameFile(findProgram(started), findProgram(from))))
            continue;
        words[place] = withPercentsDoubled(to.string());
        std::ranges::transform(words, words.begin(), execQuoted);
        g_key_file_set_string(m_keys.get(), *group, "Exec", fmt::format("{}", fmt::join(words, " ")).c_str());
    }
}

void MenuEntry::dependOn(const fs::path& program)
{
    if (g_key_file_has_key(m_keys.get(), mainGroup, "DBusActivatable", nullptr))
        g_key_file_set_boolean(m_keys.get(), mainGroup, "DBusActivatable", false);
    g_key_file_set_string(m_keys.get(), mainGroup, "TryExec", program.c_str());
}

std::string MenuEntry::text() const
{
    const g_autofree char* text = g_key_file_to_data(m_keys.get(), nullptr, nullptr);
    return text;
}

} // namespace leash::always
