#include "core/history/store/Sources.h"

#include "core/base/Text.h"
#include "core/kernel/model/BuildOptions.h"

namespace leash::history {
namespace {

constexpr std::size_t mostFiles = 256;
constexpr std::uintmax_t largestFile = 16 << 20;

/// False if there is no such file.
bool addFile(std::vector<SourceFile>& sources, const fs::path& path)
{
    std::error_code notRegular;
    const auto size = fs::file_size(path, notRegular);
    const auto name = path.lexically_normal();
    if (!notRegular && sources.size() < mostFiles && std::ranges::count(sources, name, &SourceFile::path) == 0)
        sources.push_back({name, size > largestFile ? std::nullopt : tryReadFile(path)});
    return !notRegular;
}

/// Whether or not a condition leaves them out, which only the device's compiler could tell.
void addHeaders(std::vector<SourceFile>& sources, const JobFile& job)
{
    std::vector folders{fs::path(), job.source.parent_path()};
    for (const auto& folder : BuildOptions(job.options).includeFolders)
        folders.push_back(job.source.parent_path() / folder);

    for (std::size_t i = 0; i < sources.size(); ++i) {
        folders.front() = sources[i].path.parent_path();
        const auto text = sources[i].text.value_or("");
        for (const auto operand : directivesIn(text, "include")) {
            if (operand.find_first_of("\"<") != 0)
                continue;
            const auto name = operand.substr(1, operand.find_first_of("\">", 1) - 1);
            for (const auto& folder : folders) {
                if (addFile(sources, folder / name))
                    break;
            }
        }
    }
}

} // namespace

std::vector<SourceFile> sourcesOf(const JobRequest& request)
{
    std::vector<SourceFile> sources;
    if (!request.program.empty() || !addFile(sources, request.file))
        return sources;
    try {
        const auto job = JobFile::load(request.file, request.overrides);
        addFile(sources, job.source);
        addHeaders(sources, job);
    } catch (const std::runtime_error&) {
        return sources;
    }
    return sources;
}

void keepWithin(std::vector<SourceFile>& sources, std::size_t bytes)
{
    for (auto& [path, text] : sources) {
        if (text && text->size() > bytes)
            text.reset();
        bytes -= text ? text->size() : 0;
    }
}

std::vector<std::string_view> directivesIn(std::string_view source, std::string_view name)
{
    constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
    std::vector<std::string_view> operands;
    for (auto line : split(source.substr(source.starts_with(byteOrderMark) ? byteOrderMark.size() : 0), '\n')) {
        line = trimmed(line);
        if (line.starts_with('#') && trimmed(line.substr(1)).starts_with(name))
            operands.push_back(trimmed(trimmed(line.substr(1)).substr(name.size())));
    }
    return operands;
}

} // namespace leash::history
