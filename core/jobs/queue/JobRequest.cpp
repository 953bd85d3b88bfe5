#include "core/jobs/queue/JobRequest.h"

#include "core/base/Folders.h"
#include "core/base/Text.h"
#include "core/jobs/queue/Script.h"

namespace leash {

std::string shellLineOf(const std::vector<std::string>& words)
{
    std::string line;
    for (const auto& word : words)
        line += (line.empty() ? "" : " ") + shellQuoted(word);
    return line;
}

std::string JobRequest::name() const
{
    if (givenName)
        return *givenName;
    if (program.empty())
        return file.stem();
    const fs::path script = scriptOf(program).value_or("");
    return (script.has_filename() ? script : fs::path(program[programPlaceIn(program)])).filename();
}

void JobRequest::setName(std::string_view text)
{
    constexpr std::size_t longestName = 200;
    text = trimmed(text);
    if (text.size() > longestName || std::ranges::any_of(text, [](unsigned char each) { return each < ' '; }))
        throw badInput("a job's name is one line of at most {} bytes", longestName);
    givenName = text.empty() ? std::nullopt : std::optional<std::string>(text);
}

std::string JobRequest::commandLine() const
{
    const bool isExample = file.parent_path() == folders::data() / "kernels";
    auto words = options();
    if (program.empty()) {
        words.insert(words.begin(), {"job", (isExample ? file.stem() : file).string()});
    } else {
        words.insert(words.begin(), "run");
        words.emplace_back("--");
        words.insert(words.end(), program.begin(), program.end());
    }
    return "gpuleash " + shellLineOf(words);
}

std::vector<std::string> JobRequest::options() const
{
    std::vector<std::string> words;
    const auto add = [&](const char* option, const std::optional<std::string>& value) {
        if (value)
            words.insert(words.end(), {option, *value});
    };
    const auto addFlag = [&](const char* flag, bool isGiven) {
        if (isGiven)
            words.emplace_back(flag);
    };
    const auto when = [](bool isGiven, std::string value) {
        return isGiven ? std::optional(std::move(value)) : std::nullopt;
    };
    const auto time = [](const std::optional<Duration>& duration) {
        return duration ? std::optional(formatAsOption(*duration)) : std::nullopt;
    };

    add("--name", givenName);
    add("--kernel", overrides.kernel);
    add("--global", overrides.global);
    add("--local", overrides.local);
    add("--offset", overrides.offset);
    for (const auto& setting : overrides.settings)
        add("--set", setting);
    for (const auto& define : overrides.defines)
        add("-D", define);
    add("--device", device);
    add("--cap", when(!cap.isOff(), cap.word()));
    add("--slice", cut.finest ? "min" : time(cut.slice));
    add("--timeout", time(timeout));
    add("--build-timeout", when(buildTimeout != JobRequest().buildTimeout, formatAsOption(buildTimeout)));
    add("--protection", when(cut.mostProtection != Protection::Resumable, std::string(nameOf(cut.mostProtection))));
    add("--out", when(program.empty() && !outFolder.empty(), outFolder));
    addFlag("--exact", cut.exact);
    if (program.empty()) {
        addFlag("--force", cut.force);
        return words;
    }
    std::vector<std::string> leashed;
    std::ranges::transform(apis, std::back_inserter(leashed), wordOf);
    add("--api", when(apis != allApis(), fmt::format("{}", fmt::join(leashed, ","))));
    addFlag("--graphics", holdsGraphics);
    addFlag("--strict", cut.strict);
    addFlag("--keep-driver-version", keepsDriverVersion);
    addFlag("--guard-builds", guardsBuilds);
    return words;
}

} // namespace leash
