#include "core/programs/always/Wrapper.h"

#include "core/base/Text.h"
#include "core/programs/always/Seal.h"

#include <fmt/format.h>
#include <glib.h>

namespace leash::always {
namespace {

constexpr auto scriptPattern = R"(#!/bin/sh
# Starts a program under GPU Leash. `gpuleash always NAME --remove` takes this back.
name={name}
program={program}
gpuleash={gpuleash}
{folders}
if [ ! -x "$program" ]; then
    # It has moved, or gone.
    program=$(IFS=:; set -f; for folder in $PATH; do
        [ -x "$folder/$name" ] && ! [ "$folder/$name" -ef "$0" ] && printf %s "$folder/$name" && exit
    done; printf %s "$program")
fi
# A copy that the program starts of itself is on the leash already.
case "$GPULEASH_ALWAYS/" in *"/$name/"*) exec "$program" "$@" ;; esac
for each in "$gpuleash" gpuleash; do
    if "$each" --version >/dev/null 2>&1; then
        export GPULEASH_ALWAYS="$GPULEASH_ALWAYS/$name"
        exec "$each" run {options}-- "$program" "$@"
    fi
done
exec "$program" "$@"
)";

} // namespace

std::string Wrapper::script() const
{
    std::string folderLines;
    for (const auto& folder : madeFolders)
        folderLines += fmt::format("made_folder={}\n", shellQuoted(folder.string()));
    std::string words;
    for (const auto& option : options)
        words += shellQuoted(option) + ' ';
    return fmt::format(scriptPattern, fmt::arg("name", shellQuoted(name)),
                       fmt::arg("program", shellQuoted(program.string())),
                       fmt::arg("gpuleash", shellQuoted(gpuleash.string())), fmt::arg("folders", folderLines),
                       fmt::arg("options", words));
}

std::optional<Wrapper> Wrapper::read(const fs::path& file)
{
    if (const auto author = authorOf(file); author != Author::Us && author != Author::UsAndThenTheUser)
        return std::nullopt;
    g_auto(GStrv) parsed = nullptr;
    int count = 0;
    if (!g_shell_parse_argv(readFile(file).c_str(), &count, &parsed, nullptr))
        return std::nullopt;
    const std::vector<std::string> words(parsed, parsed + count);

    Wrapper wrapper{file.filename()};
    const auto endOfSettings = std::ranges::find(words, "if");
    for (const auto& word : std::ranges::subrange(words.begin(), endOfSettings)) {
        const auto value = word.substr(word.find('=') + 1);
        if (word.starts_with("program="))
            wrapper.program = value;
        else if (word.starts_with("gpuleash="))
            wrapper.gpuleash = value;
        else if (word.starts_with("made_folder="))
            wrapper.madeFolders.insert(value);
    }
    if (const auto run = std::find(endOfSettings, words.end(), "run"); run != words.end())
        wrapper.options.assign(run + 1, std::find(run, words.end(), "--"));
    return wrapper;
}

} // namespace leash::always
