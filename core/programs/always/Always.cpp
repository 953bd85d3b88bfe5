#include "core/programs/always/Always.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/programs/always/MenuEntry.h"
#include "core/programs/always/Places.h"
#include "core/programs/always/Seal.h"
#include "core/programs/always/Wrapper.h"

#include <algorithm>
#include <ranges>

namespace leash::always {
namespace {

std::map<std::string, Wrapper> wrappersByName()
{
    std::map<std::string, Wrapper> wrappers;
    std::error_code missing;
    for (const fs::path& file : fs::directory_iterator(wrappersFolder(), missing)) {
        if (auto wrapper = Wrapper::read(file))
            wrappers.emplace(wrapper->name, std::move(*wrapper));
    }
    return wrappers;
}

fs::path fileOf(const Wrapper& wrapper)
{
    return wrappersFolder() / wrapper.name;
}

/// A link of another name does not count, since a program may go by the name that it was started under.
bool startsProgram(const MenuEntry& entry, const Wrapper& wrapper)
{
    const fs::path word = entry.program();
    if (word.empty() || word == fileOf(wrapper))
        return false;
    std::error_code ignored;
    const auto started = findProgram(word);
    return isSameFile(started, wrapper.program)
        && (word.filename() == wrapper.name || !fs::is_symlink(started, ignored));
}

void addPathWarnings(const Wrapper& wrapper, std::vector<std::string>& warnings)
{
    const auto folders = foldersIn("PATH", "");
    const auto isOurs = [](const fs::path& folder) { return isSameFile(folder, wrappersFolder()); };
    const auto first = programsNamed(wrapper.name);
    const auto* remedy = R"(put `export PATH="$HOME/.local/bin:$PATH"` at the end of your shell's start-up file)";
    if (std::ranges::none_of(folders, isOurs)) {
        warnings.push_back(fmt::format("{} is not on your PATH, so typing {} does not start it leashed; {}",
                                       wrappersFolder().string(), wrapper.name, remedy));
    } else if (!first.empty() && !isOurs(first.front().parent_path())) {
        warnings.push_back(fmt::format("{} comes before {} on your PATH, so typing {} does not start it leashed; {}",
                                       first.front().parent_path().string(), wrappersFolder().string(), wrapper.name,
                                       remedy));
    }
}

void addProgramWarnings(const Wrapper& wrapper, std::vector<std::string>& warnings)
{
    const std::string path = wrapper.program;
    std::error_code ignored;
    if (!isProgram(path)) {
        warnings.push_back(fmt::format("{} is no longer there", path));
    } else if ((fs::status(path, ignored).permissions() & (fs::perms::set_uid | fs::perms::set_gid))
               != fs::perms::none) {
        warnings.push_back(fmt::format("{} is setuid or setgid, and such a program loads no layer", path));
    } else if (path.starts_with("/snap/") || path.find("/flatpak/exports/") != std::string::npos) {
        warnings.push_back(fmt::format("{} runs in a sandbox, which the leash does not reach into", path));
    }
}

Program describe(const Wrapper& wrapper)
{
    Program program{wrapper.name, wrapper.program, wrapper.options, fileOf(wrapper)};
    addPathWarnings(wrapper, program.warnings);
    addProgramWarnings(wrapper, program.warnings);
    auto files = MenuEntry::usersFiles();
    files.merge(MenuEntry::systemsFiles());
    for (const auto& [id, file] : files) {
        if (const MenuEntry entry(file); entry.program() == program.wrapper) {
            program.menuEntries.push_back(file);
        } else if (startsProgram(entry, wrapper) && file.native().starts_with(MenuEntry::usersFolder().native())) {
            program.warnings.push_back(fmt::format(
                "the menu entry {} is your own, and was left as it is; to leash it, have its Exec line start {}",
                file.string(), program.wrapper.string()));
        } else if (startsProgram(entry, wrapper)) {
            program.warnings.push_back(fmt::format(
                "the menu entry {} does not start it leashed; make it always leashed once more", file.string()));
        }
    }
    return program;
}

/// By the file that each is to be. The user's own entries hide the system's, and stay.
std::map<fs::path, std::string> overridesFor(const Wrapper& wrapper)
{
    const auto users = MenuEntry::usersFiles();
    std::map<fs::path, std::string> overrides;
    for (const auto& [id, file] : MenuEntry::systemsFiles()) {
        const auto own = users.find(id);
        MenuEntry entry(file);
        if (!startsProgram(entry, wrapper) || (own != users.end() && authorOf(own->second) != Author::Us))
            continue;
        entry.replaceProgram(entry.program(), fileOf(wrapper));
        entry.dependOn(wrapper.program);
        overrides[MenuEntry::usersFolder() / id] = entry.text();
    }
    return overrides;
}

void makeFolder(const fs::path& folder, std::set<fs::path>& made)
{
    std::error_code error;
    if (fs::exists(folder, error))
        return;
    makeFolder(folder.parent_path(), made);
    if (fs::create_directory(folder, error))
        made.insert(folder);
    else if (error)
        throw Error(ExitStatus::RunFailed, "cannot create {}: {}", folder.string(), error.message());
}

void checkMayWrite(const Wrapper& wrapper)
{
    const auto file = fileOf(wrapper);
    const auto author = authorOf(file);
    if (author == Author::UsAndThenTheUser)
        throw badInput("{} has been edited, and is left as it is; delete it to start afresh", file.string());
    if (author != Author::TheUser)
        return;
    throw badInput("{} is a file of your own where the wrapper would go, and is left as it is; {}", file.string(),
                   isSameFile(file, wrapper.program)
                       ? "move it to another folder and name it by its new path, or start it with `gpuleash run`"
                       : "move it away first, or have it start the program with `gpuleash run`");
}

} // namespace

std::vector<Program> list()
{
    std::vector<Program> programs;
    for (const auto& [name, wrapper] : wrappersByName())
        programs.push_back(describe(wrapper));
    return programs;
}

Program add(const std::string& program, const std::vector<std::string>& options)
{
    const auto others = wrappersByName();
    Wrapper wrapper{fs::path(program).filename(), findProgram(program), gpuleashProgram(), options};
    // It may have been named by a path that is not on the PATH.
    if (const auto known = others.find(program); known != others.end() && isProgram(known->second.program))
        wrapper.program = known->second.program;
    if (wrapper.program.empty())
        throw badInput("there is no program '{}'{}", program, wrapper.name == program ? " on your PATH" : "");
    if (wrapper.name == "gpuleash" || isSameFile(wrapper.program, wrapper.gpuleash))
        throw badInput("GPU Leash cannot leash itself");
    checkMayWrite(wrapper);

    const auto overrides = overridesFor(wrapper);
    for (const auto& [name, other] : others)
        wrapper.madeFolders.insert(other.madeFolders.begin(), other.madeFolders.end());
    makeFolder(wrappersFolder(), wrapper.madeFolders);
    if (!overrides.empty())
        makeFolder(MenuEntry::usersFolder(), wrapper.madeFolders);
    // The wrapper first, so that no entry ever leads nowhere.
    writeSealed(fileOf(wrapper), wrapper.script());
    fs::permissions(fileOf(wrapper), fs::perms::owner_exec, fs::perm_options::add);
    for (const auto& [file, text] : overrides)
        writeSealed(file, text);
    return describe(wrapper);
}

std::vector<std::string> remove(const std::string& program)
{
    const auto file = wrappersFolder() / fs::path(program).filename();
    const auto wrapper = Wrapper::read(file);
    if (wrapper && authorOf(file) != Author::Us)
        throw badInput("{} has been edited, and is left as it is; delete it, and then give this command again",
                       file.string());

    std::vector<std::string> notes;
    bool hadEntries = false;
    for (const auto& [id, path] : MenuEntry::usersFiles()) {
        MenuEntry entry(path);
        if (entry.program() != file || (!wrapper && authorOf(file) != Author::Nobody))
            continue;
        hadEntries = true;
        if (authorOf(path) == Author::Us) {
            fs::remove(path);
        } else if (authorOf(path) == Author::TheUser) {
            notes.push_back(fmt::format("your menu entry {} starts the wrapper, which has gone; change its Exec line",
                                        path.string()));
        } else {
            // Menu editors change an override in place.
            entry.replaceProgram(file, wrapper ? wrapper->program : file.filename());
            replaceFile(path, withoutSeal(entry.text()));
            notes.push_back(fmt::format(
                "{} has changes of yours, so it stays, and starts the program without the leash", path.string()));
        }
    }
    if (!wrapper && !hadEntries)
        throw badInput("{} is not always leashed; `gpuleash always` lists those that are", program);
    if (!wrapper)
        return notes;

    fs::remove(file);
    // Those inside others first. One that is not empty stays.
    std::error_code isInUse;
    for (const auto& folder : std::views::reverse(wrapper->madeFolders)) {
        if (fs::is_directory(fs::symlink_status(folder, isInUse)))
            fs::remove(folder, isInUse);
    }
    return notes;
}

} // namespace leash::always
