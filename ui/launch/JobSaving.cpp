#include "ui/launch/JobSaving.h"

#include "core/base/Text.h"
#include "core/jobs/file/JobText.h"
#include "ui/launch/OwnKernels.h"

namespace leash::ui {

void saveAsJobFile(const JobRequest& request, const std::vector<fs::path>& files, const fs::path& target)
{
    if (lowercase(target.extension().string()) != ".toml")
        throw badInput("{}: a job file's name must end with .toml", target.string());
    if (ownKernels::isExample(target))
        throw badInput("{} is among the examples; choose another folder", target.string());

    auto job = JobFile::load(request.file, request.overrides);
    const auto source = job.source.lexically_normal();
    std::map<fs::path, std::string> copies;
    if (ownKernels::isUnplaced(source) && source.parent_path() != target.parent_path()) {
        job.source = fs::path(target).replace_extension(source.extension());
        for (const auto& file : files) {
            if (file == source)
                copies[job.source] = readFile(file);
            else if (file != job.path && file.parent_path() == source.parent_path())
                copies[target.parent_path() / file.filename()] = readFile(file);
        }
    }
    for (const auto& [path, contents] : copies) {
        if (fs::exists(path) && readFile(path) != contents)
            throw badInput("{} exists already, and the kernel would replace it; choose another name", path.string());
    }
    for (const auto& [path, contents] : copies)
        replaceFile(path, contents);
    replaceFile(target, jobFileText(job, target));
}

} // namespace leash::ui
