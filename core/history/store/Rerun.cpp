#include "core/history/store/Rerun.h"

#include "core/base/Folders.h"
#include "core/history/store/Sources.h"

namespace leash::history {
namespace {

/// The copy mirrors whole paths, so that "../common/x.h" leads to the same file in it.
fs::path placeIn(const fs::path& copy, const fs::path& original)
{
    return copy / original.lexically_normal().relative_path();
}

/// With the absolute paths by which sources name each other pointing into the copy.
std::string textIn(const fs::path& copy, const SourceFile& source, const Recording& recording)
{
    auto text = source.text.value();
    for (const auto& other : recording.sources) {
        for (const char quote : {'"', '\''}) {
            const auto from = fmt::format("{0}{1}{0}", quote, other.path.string());
            const auto to = fmt::format("{0}{1}{0}", quote, placeIn(copy, other.path).string());
            for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
                text.replace(at, from.size(), to);
        }
    }
    return text;
}

/// The user may have opened an earlier copy and edited it.
fs::path writeCopy(const Recording& recording)
{
    for (int number = 1;; ++number) {
        auto copy = folders::cache() / "restored" / fmt::format("{}-{}", numberOf(recording.job.id), number);
        const bool isNew = !fs::exists(copy);
        bool isIntact = true;
        for (const auto& source : recording.sources) {
            const auto place = placeIn(copy, source.path);
            if (isNew)
                fs::create_directories(place.parent_path());
            if (isNew && source.text)
                replaceFile(place, textIn(copy, source, recording));
            else if (isNew)
                fs::create_symlink(source.path, place);
            else if (source.text)
                isIntact &= tryReadFile(place) == textIn(copy, source, recording);
        }
        if (isIntact)
            return copy;
    }
}

/// The inputs and expected results that a job in `folder` names.
std::vector<fs::path> dataFilesOf(const JobRequest& request, const fs::path& folder)
{
    std::vector<fs::path> files;
    for (const auto& entry : JobFile::load(request.file, request.overrides).entries) {
        const auto* table = std::get_if<TableEntry>(&entry.value);
        if (!table)
            continue;
        for (const auto* name : {table->file ? &*table->file : nullptr, std::get_if<Name>(&table->expect)}) {
            // `expect` can be an expression too.
            if (std::error_code ignored; name && fs::exists(folder / name->value, ignored))
                files.push_back(folder / name->value);
        }
    }
    return files;
}

void linkInto(const fs::path& copy, const std::vector<fs::path>& files)
{
    for (const auto& file : files) {
        std::error_code isThere;
        fs::create_directories(placeIn(copy, file).parent_path());
        fs::create_symlink(file, placeIn(copy, file), isThere);
    }
}

/// A job file that cannot be read has none, and says why when it is run.
std::vector<std::string> notesOnChangedData(const JobRequest& request, const PastJob& job)
try {
    std::vector<std::string> notes;
    for (const auto& file : dataFilesOf(request, job.request.file.parent_path())) {
        if (std::chrono::file_clock::to_sys(fs::last_write_time(file)) > job.started)
            notes.push_back(file.filename().string() + " was written since, and is read as it is now");
    }
    return notes;
} catch (const Error&) {
    return {};
}

} // namespace

Rerun Rerun::of(const Recording& recording)
{
    const auto& job = recording.job;
    Rerun rerun{job.request};
    if (!job.request.program.empty())
        return rerun;
    if (recording.sources.empty())
        rerun.notes.emplace_back("its source was not kept, so this is the file as it is now");

    std::vector<fs::path> changed;
    std::vector<std::string> names;
    for (const auto& source : recording.sources) {
        if (!source.text) {
            rerun.notes.push_back(recording.nameOf(source) + " was too large to keep, so it is as it is now");
        } else if (tryReadFile(source.path) != source.text) {
            changed.push_back(source.path);
            names.push_back(recording.nameOf(source));
        }
    }
    if (!changed.empty()) {
        const auto copy = writeCopy(recording);
        rerun.request.file = placeIn(copy, job.request.file);
        linkInto(copy, dataFilesOf(rerun.request, job.request.file.parent_path()));
    }
    std::ranges::move(notesOnChangedData(rerun.request, job), std::back_inserter(rerun.notes));
    if (changed.empty())
        return rerun;

    for (const auto& source : sourcesOf(rerun.request)) {
        if (std::ranges::count(changed, source.path) > 0)
            throw badInput("{} has changed, and job {} finds it by an absolute path, so the old one cannot stand in "
                           "for it; `gpuleash history show {} --source` prints that",
                           source.path.string(), numberOf(job.id), numberOf(job.id));
    }
    rerun.notes.push_back(fmt::format("{} changed since, so this is a copy of job {} as it was", fmt::join(names, ", "),
                                      numberOf(job.id)));
    return rerun;
}

void Rerun::keepSavedFilesApart(JobId original)
{
    if (!request.program.empty())
        return;
    constexpr std::string_view prefix = "rerun-";
    auto& folder = request.outFolder;
    const auto parent = folder.filename().string().starts_with(prefix) ? folder.parent_path() : folder;
    folder = parent / fmt::format("{}{}", prefix, numberOf(original));
    for (int number = 2; fs::exists(folder); ++number)
        folder = parent / fmt::format("{}{}-{}", prefix, numberOf(original), number);

    bool saves = false;
    for (const auto& entry : JobFile::load(request.file, request.overrides).entries) {
        const auto* table = std::get_if<TableEntry>(&entry.value);
        if (!table || !table->save)
            continue;
        saves = true;
        // A path that leads out of the folder would still reach the earlier file.
        if (const auto path = fs::path(table->save->value).lexically_normal();
            path.is_absolute() || path.string().starts_with("../"))
            request.overrides.settings.push_back(
                fmt::format("{0}.save={1}", entry.name, dump(entry.name + '-' + path.filename().string())));
    }
    // Claimed now, since the job may wait in the queue beside another rerun.
    if (saves)
        fs::create_directories(folder);
    else
        folder = parent;
}

} // namespace leash::history
