#include "core/jobs/queue/JobRequest.h"

#include "core/base/Folders.h"
#include "core/base/Text.h"

namespace leash {

std::string JobRequest::commandLine() const
{
    const bool isExample = file.parent_path() == folders::data() / "kernels";
    auto line = program.empty() ? "gpuleash job " + shellQuoted(isExample ? name() : file.string()) : "gpuleash run";
    const auto add = [&](std::string_view option, const std::optional<std::string>& value) {
        if (value)
            line += fmt::format(" {} {}", option, shellQuoted(*value));
    };
    const auto when = [](bool isGiven, std::string value) {
        return isGiven ? std::optional(std::move(value)) : std::nullopt;
    };
    const auto time = [](const std::optional<Duration>& duration) {
        return duration ? std::optional(formatAsOption(*duration)) : std::nullopt;
    };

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
    line += cut.exact ? " --exact" : "";
    if (program.empty())
        return line + (cut.force ? " --force" : "");
    std::vector<std::string> leashed;
    std::ranges::transform(apis, std::back_inserter(leashed), wordOf);
    add("--api", when(apis != allApis(), fmt::format("{}", fmt::join(leashed, ","))));
    line += holdsGraphics ? " --graphics" : "";
    line += cut.strict ? " --strict" : "";
    line += keepsDriverVersion ? " --keep-driver-version" : "";
    line += guardsBuilds ? " --guard-builds --" : " --";
    for (const auto& word : program)
        line += ' ' + shellQuoted(word);
    return line;
}

} // namespace leash
